//! Makes a log of ISP of any size.

use std::fmt::Write;

/// The first `interleavings` of a program in which rank 0 takes one message from each of `senders`
/// ranks, in any order: `wildcard.c` among the fixtures. Only the calls' ORDER is not as ISP's.
pub fn gathering_log(senders: usize, interleavings: usize) -> String {
    let world: String = (0..=senders).map(|rank| format!("{rank}:")).collect();
    let mut log = format!("{}\n", senders + 1);
    for number in 1..=interleavings {
        let order = nth_permutation(senders, number - 1);
        let issued = (number - 1) * (3 * senders + 1);
        let mut call = |(rank, index), seen, issue, call: &str, partner: &str, line| {
            let issue = issued + issue;
            let later = match call {
                "Finalize" => String::new(),
                _ => format!("{} ", index + 1),
            };
            writeln!(
                log,
                "{number} {rank} {index} {seen} {issue} {call} {{ {later}}} {{ }} Match: {partner} \
                 File: 10 wildcard.c {line}"
            )
            .expect("a string takes any write");
        };
        let (receive, end) = (format!("Recv -1 -1 0_{world}"), 2 * senders + 1);
        for (index, sender) in order.iter().enumerate() {
            let (seen, send) = (end + index, format!("{sender} 0"));
            call((0, index), seen, 2 * index + 2, &receive, &send, 12);
        }
        call((0, senders), end + senders, end, "Finalize", "-1 -1", 16);
        for rank in 1..=senders {
            let index = order.iter().take_while(|&&sender| sender != rank).count();
            let send = format!("Send 0 {} 0_{world}", 10 + rank);
            call(
                (rank, 0),
                rank,
                2 * index + 1,
                &send,
                &format!("0 {index}"),
                14,
            );
            call(
                (rank, 1),
                senders + rank,
                end + rank,
                "Finalize",
                "-1 -1",
                16,
            );
        }
    }
    log
}

/// Of 1 to `length`, in lexical order.
fn nth_permutation(length: usize, mut number: usize) -> Vec<usize> {
    let mut left: Vec<_> = (1..=length).collect();
    let mut take = |rest: usize| {
        let ways: usize = (1..=rest).product();
        let next = left.remove(number / ways);
        number %= ways;
        next
    };
    (0..length).rev().map(&mut take).collect()
}
