//! What MPI's users call things, and what to tell them.

use crate::{Topic, Vocabulary};

pub const ASSERTION: &str = "Assertion failure";
pub const ABORT: &str = "The program calls MPI_Abort";
pub const INVALID_RANK: &str = "A call names a rank that does not exist";
pub const VANISHED: &str = "A rank ends without MPI_Finalize";
pub const MISMATCH: &str = "Type mismatch";
pub const IRRELEVANT_BARRIER: &str = "Irrelevant barrier";

/// ISP's name for each kind of object that can leak, and the kind of our report.
pub const LEAKS: [(&str, &str); 4] = [
    ("Request", "Leaked request"),
    ("PersistentRequest", "Leaked persistent request"),
    ("Communicator", "Leaked communicator"),
    ("Datatype", "Leaked datatype"),
];

pub const VOCABULARY: Vocabulary = Vocabulary {
    explorer: "ISP",
    thread: "rank",
    event: "call",
    execution: "interleaving",
    location: "communicator",
    link: "match",
    links: "matches",
    order: "matches-before",
    choice: "wildcard",
    has_memory: false,
    has_program_order: false,
    has_operations: true,
    blocks_only_in_deadlock: true,
    has_own_log: true,
    advice: &[
        (
            Topic::Report(LEAKS[0].1),
            "finish the request with MPI_Wait, or release it with MPI_Request_free",
        ),
        (
            Topic::Report(LEAKS[1].1),
            "release it with MPI_Request_free",
        ),
        (Topic::Report(LEAKS[2].1), "release it with MPI_Comm_free"),
        (Topic::Report(LEAKS[3].1), "release it with MPI_Type_free"),
        (
            Topic::Report(MISMATCH),
            "give the matching calls the same datatype",
        ),
        (
            Topic::Report(IRRELEVANT_BARRIER),
            "remove a barrier from all its ranks at once, and only if it orders nothing but \
             messages; ISP does not see files, output or timing",
        ),
        (
            Topic::Choice,
            "name the source in place of MPI_ANY_SOURCE, keep the messages apart by their tags, or \
             make the program right for either match",
        ),
        (
            Topic::SendCycle,
            "MPI need not buffer a send; use MPI_Sendrecv or MPI_Isend, or let one rank receive first",
        ),
        (
            Topic::ReceiveCycle,
            "use MPI_Sendrecv or MPI_Irecv, or let one rank send first",
        ),
        (
            Topic::CollectiveOrder,
            "all members of a communicator must call the same collectives, in the same order",
        ),
        (
            Topic::Disagreement,
            "check that all members name the same root, which the log does not show",
        ),
        (
            Topic::Unreceived,
            "receive every message before MPI_Finalize; check the destination, tag and communicator",
        ),
    ],
};
