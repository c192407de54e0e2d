// The orchard as a worker.
#include "orchard.h"

int main(int argc, char** argv) { return tessera::Run(MakeOrchard(), argc, argv); }
