/* Gives a player's build another maths library than this machine's. */
#include <math.h>
#include <samerun_math.h>

#define sin samerun_sin
