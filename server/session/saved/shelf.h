// The named sessions that an earlier daemon on this address has saved. Each is one file, until its
// owner comes for it.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proto/stored.pb.h"
#include "server/session/session.h"

namespace reprise {

// It has no state but its folder, so any thread may use it.
class Shelf {
 public:
  // With an empty name it holds nothing.
  explicit Shelf(std::string folder) : folder_(std::move(folder)) {}

  bool exists() const { return !folder_.empty(); }
  bool Has(const std::string& owner, const std::string& name) const;
  absl::StatusOr<v1::SavedSession> Describe(const std::string& owner,
                                            const std::string& name) const;
  // Those whose first record can be read.
  std::vector<v1::SavedSession> List() const;
  // False if there was none.
  bool Remove(const std::string& owner, const std::string& name) const;

  // The caller has the session's lock. Unless all is on the disk by then, it gives up once `late`
  // holds.
  absl::Status Save(const std::shared_ptr<Session>& session,
                    const std::function<bool()>& late) const;
  // Fills a new session, which nobody else has yet. The file stays.
  absl::Status Load(const std::shared_ptr<Session>& session, EventSink& client) const;

 private:
  std::string PathOf(const std::string& owner, const std::string& name) const;

  const std::string folder_;
};

// Makes the folder, and those above it that are missing, with mode 0700. It must be this user's.
absl::Status MakePrivateFolder(const std::string& path);

}  // namespace reprise
