// The inside of a worker process.
#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "server/session/environment.h"

namespace reprise {

// Serves one session that may run `kernel` nodes, over the link that this process inherited, until
// the daemon closes it. The process dies with the daemon. A failure of `new_backend` goes to the
// daemon, as the answer to Open.
absl::Status ServeAsWorker(
    const std::string& cache_folder, CacheOptions cache_options, const SessionOptions& options,
    absl::FunctionRef<absl::StatusOr<std::unique_ptr<Backend>>(CodeCache&, std::shared_ptr<Ledger>)>
        new_backend);

}  // namespace reprise
