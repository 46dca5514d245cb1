#include "server/compiler/check/check.h"

#include "google/protobuf/descriptor.h"
#include "google/protobuf/unknown_field_set.h"
#include "server/compiler/check/declarations.h"
#include "server/compiler/check/nodes.h"
#include "server/compiler/check/races/races.h"
#include "server/compiler/check/slips.h"
#include "server/compiler/ir/budget.h"

namespace reprise {

absl::Status RefuseUnknownFields(const google::protobuf::Message& message) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (const auto& unknown = reflection.GetUnknownFields(message); !unknown.empty()) {
    return Invalid("unknown field number ", unknown.field(0).number(), " in a ",
                   message.GetDescriptor()->name());
  }
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      RETURN_IF_ERROR(RefuseUnknownFields(reflection.GetMessage(message, field)));
      continue;
    }
    for (int k = 0; k < reflection.FieldSize(message, field); ++k) {
      RETURN_IF_ERROR(RefuseUnknownFields(reflection.GetRepeatedMessage(message, field, k)));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Program> Check(const v1::Graph& graph, const SourceMap& source, Library& library,
                              Foreign* foreign) {
  if (const absl::Status status = RefuseUnknownFields(graph); !status.ok())
    return Invalid(source.Locate(""), status.message());
  // A later assignment can widen a temporary that was already read, so repeat until none does.
  constexpr int kMaxRounds = 32;
  Scope::TemporaryTypes types;
  const int64_t held = Budget::held();
  for (int round = 0; round < kMaxRounds; ++round) {
    Budget::Release(Budget::held() - held);  // The last round's program has gone.
    Program program;
    program.name = graph.name();
    Scope scope(program, types);
    scope.foreign = foreign;
    if (foreign != nullptr) foreign->StartRound();
    const absl::Status status = Budget::Guard([&]() -> absl::Status {
      RETURN_IF_ERROR(CheckDeclarations(scope, graph, source));
      RETURN_IF_ERROR(library.Declare(scope, graph, source));
      RETURN_IF_ERROR(CheckNodes(scope, graph, source, library));
      return scope.types_changed ? absl::OkStatus() : CheckRaces(scope);
    });
    if (!status.ok()) return scope.place().empty() ? status : Within(scope.place(), status);
    if (scope.types_changed) continue;
    WarnOfUnreadNames(scope);
    scope.UniteDims();
    return program;
  }
  return Invalid(source.Locate(""), "the types of the temporaries still widen after ", kMaxRounds,
                 " rounds; give them their final type in their first assignment");
}

}  // namespace reprise
