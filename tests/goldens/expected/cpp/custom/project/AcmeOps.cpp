// Every method is defined in the header. Compiling it once puts them in the assembly.
#include "AcmeOps.h"
