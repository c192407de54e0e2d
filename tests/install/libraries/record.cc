// Succeeds if the installed role-playing library works.
#include "tessera/roleplay.h"

int main() {
  tessera::roleplay::Record record;
  tessera::roleplay::GoTo(record, {"earth"});
  return tessera::roleplay::HasVisited(record, {"earth"}) ? 0 : 1;
}
