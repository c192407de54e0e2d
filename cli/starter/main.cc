// The worker: `tessera up` starts several of these, and shares the world among them.
#include "game.h"

int main(int argc, char** argv) { return tessera::Run(MakeGame(), argc, argv); }
