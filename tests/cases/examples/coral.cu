// The example grows from its spores, and writes its first frame.
// args: 1
// stdout: coral-00.png has 149 tiles
// stderr: Tiles    pointer    elements       149

#include "../../../examples/coral.cu"
