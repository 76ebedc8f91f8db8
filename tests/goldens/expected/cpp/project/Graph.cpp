// Every method is defined in a header. Compiling those once puts them in the assembly.
#include "Graph.h"
#include "Ops.h"
