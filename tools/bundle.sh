#!/usr/bin/env bash
# Usage: bundle.sh PATCHELF FILE... OUT_DIR. Run it through `./dev bundle OUT_DIR`.
# Makes OUT_DIR/reprise-bundle.tar.gz: a relocatable tree of the files, each put where its kind
# belongs, and of the libraries that they load from the toolchain. The C library, the driver and
# NVRTC are left to the host.
# shellcheck disable=SC2016  # $ORIGIN is for the loader.
set -euo pipefail
readonly limit_mib=45 name=reprise-bundle
patchelf=$1 destination=${*: -1}
files=("${@:2:$#-2}")

if [[ $destination != /* ]]; then
  echo "The last argument must be an absolute path for the bundle." >&2
  exit 2
fi
mkdir -p "$destination"
# Beside the result, so that it takes its place whole.
scratch=$(mktemp -d "$destination/.$name-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
out=$scratch/$name

# add_binary FILE FOLDER RPATH
add_binary() {
  install -D -s -t "$out/$2" "$1"
  "$patchelf" --force-rpath --set-rpath "$3" "$out/$2/${1##*/}"
  binaries+=("$1")
}

binaries=()
for file in "${files[@]}"; do
  case $file in
    */run.sh) install -D -t "$out" "$file" ;;
    *.sh) install -D -t "$out/share" "$file" ;;
    *.py) install -D -m 644 -t "$out/share" "$file" ;;
    *.txtpb) install -D -m 644 -t "$out/examples" "$file" ;;
    *.so) add_binary "$file" lib '$ORIGIN' ;;
    *) add_binary "$file" bin '$ORIGIN/../lib:/usr/local/cuda/lib64' ;;
  esac
done

realpath "${binaries[@]}" | xargs -d '\n' ldd |
  awk '$3 ~ /conda\/sdk|_solib_/ && $1 !~ /nvrtc|libreprise/ && !seen[$1]++ {print $1, $3}' |
  while read -r soname path; do install -s "$path" "$out/lib/$soname"; done

tar -czf "$out.tar.gz" -C "$scratch" --owner=0 --group=0 --numeric-owner "$name"
bytes=$(stat -c %s "$out.tar.gz")
size=$(numfmt --to=iec-i --suffix=B --format=%.1f "$bytes")
if ((bytes >= limit_mib << 20)); then
  echo "The bundle has $size; it must stay under ${limit_mib}MiB." >&2
  exit 1
fi
mv "$out.tar.gz" "$destination"
echo "Made $destination/$name.tar.gz ($size). Unpack it on a GPU node and run $name/run.sh."
