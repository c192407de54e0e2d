// The game as a worker.
#include "game.h"

int main(int argc, char** argv) { return tessera::Run(MakeGame(), argc, argv); }
