// Tells the recorder what is left of a graph that GenMC has cut or copied for a revisit.
// The recorder has the graph of the revisit's parent.
#ifndef GENMC_TRACE_RESTRICTED_HPP
#define GENMC_TRACE_RESTRICTED_HPP

#include "tagger.hpp"

namespace genmc_trace {

// The two graphs differ only at the ends of threads.
void sendThreadEnds(Recorder &recorder, ExecutionGraph &graph);

// Under IMM and ARMv8, a revisit can also leave holes in the middle of a thread, or be in the middle itself.
void sendEverything(Recorder &recorder, ExecutionGraph &graph);

// For a label that is about to be added. If it is a write that fills a hole, it inherits the readers.
void sendReadersOfHole(Recorder &recorder, ExecutionGraph &graph, const EventLabel &label);

} // namespace genmc_trace

#endif
