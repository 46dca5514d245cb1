REPRISE_1 {
  global: reprise_*;
  local: *;
};
