// Who is in the party, who was, and who is controlled.
#include <utility>

#include "tessera/roleplay.h"
#include "worker/roleplay/lists.h"

namespace tessera::roleplay {
namespace {

using Members = google::protobuf::RepeatedPtrField<v1::Member>;

bool MoveMember(std::string_view id, Members& from, Members& to) {
  const auto found = WithId(from, id);
  if (found == from.end()) return false;
  to.Add(std::move(*found));
  from.erase(found);
  return true;
}

}  // namespace

v1::Member& JoinParty(Record& record, std::string_view id) {
  if (v1::Member* member = FindMember(record, id)) return *member;
  v1::Party& party = *record.mutable_party();
  if (party.members().empty()) party.set_controlled(std::string(id));
  if (!MoveMember(id, *party.mutable_former_members(), *party.mutable_members())) {
    party.add_members()->set_id(std::string(id));
  }
  return *party.mutable_members()->rbegin();
}

bool LeaveParty(Record& record, std::string_view id) {
  v1::Party& party = *record.mutable_party();
  if (!MoveMember(id, *party.mutable_members(), *party.mutable_former_members())) return false;
  if (Controlled(record) == nullptr) {
    party.set_controlled(party.members().empty() ? "" : party.members(0).id());
  }
  return true;
}

bool Control(Record& record, std::string_view id) {
  if (FindMember(record, id) == nullptr) return false;
  record.mutable_party()->set_controlled(std::string(id));
  return true;
}

v1::Member* FindMember(Record& record, std::string_view id) {
  return FindById(*record.mutable_party()->mutable_members(), id);
}

v1::Member* Controlled(Record& record) { return FindMember(record, record.party().controlled()); }

}  // namespace tessera::roleplay
