//! Random small programs, written as litmus tests and in C.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use trace::Ordering::{self, *};

pub const LOCATIONS: [&str; 3] = ["x", "y", "z"];

/// Each thread has one register, which every read sets.
#[derive(Debug, Clone)]
pub enum Statement {
    Load(usize, Ordering),
    Store(usize, i64, Ordering),
    /// Stores the register plus one.
    Forward(usize, Ordering),
    Add(usize, Ordering),
    Exchange(usize, i64, Ordering),
    /// Expects the register's value. The second ordering is that of a failure.
    CompareExchange(usize, i64, Ordering, Ordering),
    Fence(Ordering),
    /// Tests whether the register is nonzero.
    If(Box<[Statement; 2]>),
}

#[derive(Debug, Clone)]
pub struct Program(pub Vec<Vec<Statement>>);

/// `for_genmc` leaves out plain accesses, whose races stop GenMC, and failure orderings, which
/// it ignores.
pub fn programs(for_genmc: bool) -> impl Strategy<Value = Program> {
    let free = move |threads, length| {
        let statement = prop_oneof![
            8 => access(for_genmc),
            1 => [access(for_genmc), access(for_genmc)].prop_map(|arms| Statement::If(arms.into())),
        ];
        prop::collection::vec(prop::collection::vec(statement, length), threads)
    };
    prop_oneof![
        free(2, 2..=4),
        free(3, 1..=3),
        free(4, 1..=2),
        ring(for_genmc),
        mostly_sc_ring(for_genmc)
    ]
    .prop_map(Program)
}

/// The same programs on every run.
pub fn sample(for_genmc: bool, count: usize) -> Vec<Program> {
    draw(programs(for_genmc), count)
}

pub fn draw(programs: impl Strategy<Value = Program>, count: usize) -> Vec<Program> {
    let mut runner = seeded(1);
    let draw = |_| programs.new_tree(&mut runner).unwrap().current();
    (0..count).map(draw).collect()
}

/// Shapes that turn on one part of RC11's SC axiom each, and that chance seldom draws.
pub fn sc_axiom_shapes() -> [Program; 5] {
    use Statement::*;
    let (x, y, z) = (0, 1, 2);
    let fenced = |first, last| vec![first, Fence(SeqCst), last];
    let publish = |ordering| vec![Store(x, 1, ordering), Store(z, 1, Release)];
    let buffer = |at| vec![Store(at, 1, SeqCst), Load(x, SeqCst)];
    let fenced_buffer = fenced(Store(y, 1, Relaxed), Load(x, Relaxed));
    let observer = |first, last| vec![Load(first, Acquire), Load(last, SeqCst)];
    let writer = |at, ordering| vec![Store(at, 1, ordering)];
    let read_to_write = vec![
        writer(x, Relaxed),
        fenced(Load(x, Relaxed), Load(y, Relaxed)),
        fenced_buffer.clone(),
    ];
    let through_hb = vec![
        publish(Relaxed),
        fenced(Load(z, Acquire), Load(y, Relaxed)),
        fenced_buffer,
    ];
    let across_locations = vec![publish(SeqCst), observer(z, y), buffer(y)];
    let on_one_location = vec![
        publish(SeqCst),
        vec![Add(z, SeqCst), Load(z, Relaxed)],
        buffer(z),
    ];
    let independent_reads = vec![
        writer(x, SeqCst),
        writer(y, SeqCst),
        observer(x, y),
        observer(y, x),
    ];
    [
        read_to_write,
        through_hb,
        across_locations,
        independent_reads,
        on_one_location,
    ]
    .map(Program)
}

pub fn seeded(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(2022),
        failure_persistence: None,
        ..Config::default()
    })
}

fn access(for_genmc: bool) -> impl Strategy<Value = Statement> {
    (0..2usize).prop_flat_map(move |at| prop_oneof![6 => access_to(at, for_genmc), 1 => fence()])
}

fn fence() -> impl Strategy<Value = Statement> {
    select(vec![Acquire, Release, AcqRel, SeqCst, SeqCst, SeqCst]).prop_map(Statement::Fence)
}

fn access_to(at: usize, for_genmc: bool) -> impl Strategy<Value = Statement> {
    use Statement::*;
    let weakest = if for_genmc { Relaxed } else { NotAtomic };
    let orderings = |own| {
        select(vec![
            weakest, Relaxed, Relaxed, own, own, SeqCst, SeqCst, SeqCst,
        ])
    };
    let any = || select(vec![Relaxed, Acquire, Release, AcqRel, SeqCst]);
    let failure = select(vec![Relaxed, Acquire, SeqCst]);
    prop_oneof![
        7 => orderings(Acquire).prop_map(move |o| Load(at, o)),
        6 => (1..3i64, orderings(Release)).prop_map(move |(v, o)| Store(at, v, o)),
        1 => orderings(Release).prop_map(move |o| Forward(at, o)),
        1 => any().prop_map(move |o| Add(at, o)),
        1 => (0..3i64, any()).prop_map(move |(v, o)| Exchange(at, v, o)),
        2 => (1..3i64, any(), failure).prop_map(move |(v, success, failure)| {
            CompareExchange(at, v, if for_genmc { failure } else { success }, failure)
        }),
    ]
}

/// Each thread links one location to the next, as in the tests that tell models apart. A last
/// thread may interfere.
fn ring(for_genmc: bool) -> impl Strategy<Value = Vec<Vec<Statement>>> {
    (2..=3usize).prop_flat_map(move |size| {
        let thread = |at| {
            let ends = [at, (at + 1) % size].map(|at| access_to(at, for_genmc));
            (ends, prop::option::of(fence())).prop_map(|([first, last], fence)| {
                [first].into_iter().chain(fence).chain([last]).collect()
            })
        };
        let threads: Vec<_> = (0..size).map(thread).collect();
        (threads, prop::option::of(access(for_genmc))).prop_map(|(mut threads, last)| {
            threads.extend(last.map(|statement| vec![statement]));
            threads
        })
    })
}

/// Plain data that is guarded by a flag, which a third thread may pass on. Most of these race.
pub fn guarded_data() -> impl Strategy<Value = Program> {
    use Statement::*;
    let (data, flag, relay) = (0, 1, 2);
    let fence = || prop::option::weighted(0.25, fence());
    let is_read = |access: &Statement| !matches!(access, Store(..) | Forward(..));
    let read = move |at| access_to(at, true).prop_filter("a read", is_read);
    let write =
        |at| access_to(at, true).prop_filter("a write", |access| !matches!(access, Load(..)));
    let is_weakened = prop::collection::vec(any::<bool>(), 10);
    let parts = (
        [fence(), fence(), fence()],
        [write(flag), write(relay)],
        [read(flag), read(relay)],
    );
    (parts, any::<bool>(), is_weakened).prop_map(
        move |((fences, writes, reads), is_relayed, is_weakened)| {
            let hops = 1 + usize::from(is_relayed);
            let thread = |at: usize| {
                let first = at
                    .checked_sub(1)
                    .map_or(Store(data, 1, NotAtomic), |hop| reads[hop].clone());
                let last = if at == hops {
                    Load(data, NotAtomic)
                } else {
                    writes[at].clone()
                };
                let last = if at == 0 {
                    last
                } else {
                    If([last, Load(relay, Relaxed)].into())
                };
                [first]
                    .into_iter()
                    .chain(fences[at].clone())
                    .chain([last])
                    .collect()
            };
            let mut threads: Vec<Vec<_>> = (0..=hops).map(thread).collect();
            for (statement, _) in threads
                .iter_mut()
                .flatten()
                .zip(is_weakened)
                .filter(|pair| pair.1)
            {
                if let Load(_, o) | Store(_, _, o) | Add(_, o) | CompareExchange(_, _, _, o) =
                    statement
                {
                    *o = Relaxed.min(*o);
                }
            }
            Program(threads)
        },
    )
}

/// Few of those come up against RC11's SC axiom, so this one has more SC accesses and fences.
fn mostly_sc_ring(for_genmc: bool) -> impl Strategy<Value = Vec<Vec<Statement>>> {
    let changes = prop::collection::vec(prop::bool::weighted(0.75), 10);
    (ring(for_genmc), changes).prop_map(|(mut threads, changes)| {
        for (statement, is_changed) in threads.iter_mut().flatten().zip(changes) {
            if let Statement::Load(_, o) | Statement::Store(_, _, o) | Statement::Fence(o) =
                statement
                && is_changed
            {
                *o = SeqCst;
            }
        }
        threads
    })
}

impl Statement {
    fn text(&self) -> String {
        let order = |ordering: &Ordering| match ordering {
            Acquire => "memory_order_acquire",
            Release => "memory_order_release",
            AcqRel => "memory_order_acq_rel",
            SeqCst => "memory_order_seq_cst",
            Relaxed | NotAtomic => "memory_order_relaxed",
        };
        let call = |function: &str, at: &usize, middle: &str, ordering| {
            let (at, ordering) = (LOCATIONS[*at], order(ordering));
            format!("atomic_{function}_explicit({at}, {middle}{ordering});")
        };
        let store = |at: &usize, value: &str, ordering| match ordering {
            &NotAtomic => format!("*{} = {value};", LOCATIONS[*at]),
            _ => call("store", at, &format!("{value}, "), ordering),
        };
        match self {
            Self::Load(at, NotAtomic) => format!("r = *{};", LOCATIONS[*at]),
            Self::Load(at, o) => format!("r = {}", call("load", at, "", o)),
            Self::Store(at, value, o) => store(at, &value.to_string(), o),
            Self::Forward(at, o) => store(at, "r + 1", o),
            Self::Add(at, o) => format!("r = {}", call("fetch_add", at, "1, ", o)),
            Self::Exchange(at, v, o) => {
                format!("r = {}", call("exchange", at, &format!("{v}, "), o))
            }
            Self::CompareExchange(at, value, success, failure) => {
                let middle = format!("&r, {value}, {}, ", order(success));
                call("compare_exchange_strong", at, &middle, failure)
            }
            Self::Fence(o) => format!("atomic_thread_fence({});", order(o)),
            Self::If(arms) => format!("if (r) {{ {} }} else {}", arms[0].text(), arms[1].text()),
        }
    }
}

impl Program {
    fn bodies(&self) -> impl Iterator<Item = (usize, String)> {
        let body = |thread: &Vec<Statement>| {
            let lines = thread.iter().map(|line| format!("  {}\n", line.text()));
            format!("  int r = 0;\n{}", lines.collect::<String>())
        };
        self.0.iter().map(body).enumerate()
    }

    pub fn litmus(&self) -> String {
        let parameters = "atomic_int *x, atomic_int *y, atomic_int *z";
        let threads = self.bodies();
        let threads = threads.map(|(n, body)| format!("P{n}({parameters}) {{\n{body}}}\n"));
        let threads: String = threads.collect();
        format!("C random\n{{}}\n{threads}exists (0:r=0 /\\ x=1)\n")
    }

    pub fn c(&self) -> String {
        let (mut text, mut main) = (String::new(), String::new());
        text += "#include <pthread.h>\n#include <stdatomic.h>\natomic_int x, y, z;\n";
        text += "#define x (&x)\n#define y (&y)\n#define z (&z)\n";
        for (n, body) in self.bodies() {
            text += &format!("void *P{n}(void *unused) {{\n{body}  return 0;\n}}\n");
            main += &format!("  pthread_t t{n};\n  pthread_create(&t{n}, 0, P{n}, 0);\n");
        }
        text + &format!("int main(void) {{\n{main}}}\n")
    }
}
