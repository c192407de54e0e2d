// The example worker: Caravans on Tessera.
#include "examples/caravans/caravans.h"
#include "tessera/tessera.h"

int main(int argc, char** argv) {
  tessera::Game game;
  caravans::AddTo(game);
  return tessera::Run(game, argc, argv);
}
