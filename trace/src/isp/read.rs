//! Gathers the lines of a log into interleavings.

use super::calls::{Structure, classify};
use super::interleaving::{Assertion, Call, Communicator, Interleaving, Leak};
use super::line::{self, BARRIER_HEADING, CallLine, Line, MISMATCH_HEADING, Place};
use super::tree::InterleavingTree;
use super::words::LEAKS;
use super::{VOCABULARY, reports};
use crate::limits::{MAX_EVENTS, past_the_limit};
use crate::{
    End, Error, Frame, Leaf, Name, OperationRole, Origin, Report, Run, Source, SourceFile, StackId,
    Trace, Warning,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::rc::Rc;

#[derive(Clone, Copy)]
enum Heading {
    Mismatches,
    Barriers,
}

pub struct Reader {
    ranks: u32,
    tree: InterleavingTree,
    current: Interleaving,
    previous: Interleaving,
    heading: Option<Heading>,
    communicators: FxHashMap<Box<str>, Rc<Communicator>>,
    files: IndexSet<Name, FxBuildHasher>,
    has_edges_across: bool,
    /// A remark on a last line that may have lost digits.
    doubt: Option<String>,
}

impl Reader {
    pub fn new(ranks: u32) -> Self {
        Self {
            ranks,
            tree: InterleavingTree::default(),
            current: Interleaving::default(),
            previous: Interleaving::default(),
            heading: None,
            communicators: FxHashMap::default(),
            files: IndexSet::default(),
            has_edges_across: false,
            doubt: None,
        }
    }

    /// Returns the line's number if the log is cut in the middle of it.
    pub fn take(&mut self, number: u64, text: &str, has_break: bool) -> Result<Option<u64>, Error> {
        match self.line(number, text, has_break) {
            Err(Error::Line { line, .. }) if line == number && !has_break => Ok(Some(number)),
            result => result.map(|()| None),
        }
    }

    fn line(&mut self, number: u64, text: &str, has_break: bool) -> Result<(), Error> {
        let fault = |reason| Error::Line {
            line: number,
            reason,
        };
        match text {
            MISMATCH_HEADING => self.heading = Some(Heading::Mismatches),
            BARRIER_HEADING => self.heading = Some(Heading::Barriers),
            // The fence around a log that was pasted into Markdown.
            _ if text.starts_with("```") => {}
            _ => match (line::parse(text), self.heading) {
                (Ok(line), _) => {
                    self.heading = None;
                    self.begin_if_next(number, &line)?;
                    if !has_break && self.may_have_lost_digits(&line) {
                        self.doubt = Some(format!(
                            "line {number}: it has no line break, and its line number may be cut short"
                        ));
                    }
                    self.add(number, line, has_break).map_err(fault)?;
                }
                (Err(_), _) if text.parse::<u32>().is_ok() => {
                    let reason = "a number alone starts a second log; keep one log in a file";
                    return Err(fault(reason.into()));
                }
                (Err(_), Some(heading)) if !text.contains("File:") => {
                    let source = self.listed_source(text, has_break).map_err(fault)?;
                    match heading {
                        Heading::Mismatches => self.current.mismatches.push(source),
                        Heading::Barriers => self.current.irrelevant_barriers.push(source),
                    }
                }
                (Err(reason), _) => return Err(fault(reason)),
            },
        }
        Ok(())
    }

    /// A line below a heading.
    fn listed_source(&mut self, text: &str, has_break: bool) -> Result<Source, String> {
        let source = self.source(line::place(text)?);
        let is_call = || self.current.calls.iter().any(|call| call.source == source);
        match has_break || is_call() {
            true => Ok(source),
            false => Err("it is cut short".into()),
        }
    }

    fn begin_if_next(&mut self, number: u64, line: &Line) -> Result<(), Error> {
        let (Line::Call(CallLine { interleaving, .. }) | Line::Assertion { interleaving, .. }) =
            *line
        else {
            return Ok(());
        };
        if interleaving == self.current.number + 1 {
            if self.current.number > 0 {
                self.current.check_references()?;
                let error = reports::error(&self.tree.builder.tables, &self.current, self.ranks);
                self.add_to_tree(error, true)?;
            }
            (self.current.number, self.current.line) = (interleaving, number);
        }
        Ok(())
    }

    fn add(&mut self, number: u64, line: Line, has_break: bool) -> Result<(), String> {
        match line {
            Line::Call(call) => {
                self.expect(call.interleaving, call.pos.thread)?;
                let call = self.call(number, call)?;
                if !has_break && self.has_lost_digits(&call) {
                    return Err("it is cut short".into());
                }
                self.current.calls.push(call);
            }
            Line::Leak {
                interleaving,
                rank,
                object,
                place,
            } => {
                self.expect(interleaving.max(self.current.number), rank)?;
                let known = LEAKS.iter().find(|(name, _)| *name == object);
                let leak = Leak {
                    seen_in: interleaving,
                    rank,
                    kind: known.map_or_else(|| Report::leak_kind(object), |(_, to)| (*to).into()),
                    source: self.source(place),
                };
                self.current.leaks.push(leak);
            }
            Line::Deadlock { interleaving } => {
                self.expect(interleaving, 0)?;
                self.current.is_deadlock = true;
            }
            Line::Assertion {
                interleaving,
                rank,
                message,
                function,
                place,
            } => {
                self.expect(interleaving, rank)?;
                let function = self.tree.builder.tables.intern_name(function);
                self.current.assertion = Some(Assertion {
                    rank,
                    message: message.into(),
                    source: Source {
                        function,
                        ..self.source(place)
                    },
                });
            }
        }
        Ok(())
    }

    fn expect(&self, interleaving: u64, rank: u32) -> Result<(), String> {
        let current = self.current.number;
        if current == 0 {
            Err("a log must begin with the calls of interleaving 1".into())
        } else if interleaving != current {
            Err(format!(
                "it is of interleaving {interleaving}, and follows a line of interleaving {current}"
            ))
        } else {
            self.check_rank(rank)
        }
    }

    fn check_rank(&self, rank: u32) -> Result<(), String> {
        match rank < self.ranks {
            true => Ok(()),
            false => Err(format!(
                "it names rank {rank}, but the log has {} ranks",
                self.ranks
            )),
        }
    }

    fn call(&mut self, number: u64, line: CallLine) -> Result<Call, String> {
        let (pos, last) = (line.pos, self.current.calls.last().map(|call| call.pos));
        let is_next = match last {
            Some(last) if last.thread == pos.thread => pos.index == last.index + 1,
            last => pos.index == 0 && last.is_none_or(|last| last.thread < pos.thread),
        };
        if !is_next {
            let (rank, index) = (pos.thread, pos.index);
            return Err(format!(
                "call {index} of rank {rank} is out of order; a line before it is missing or repeated"
            ));
        }
        if self.current.calls.len() >= MAX_EVENTS as usize {
            return Err(past_the_limit(pos));
        }
        if let Some(index) = line.successors.iter().find(|&&index| index <= pos.index) {
            return Err(format!(
                "it lists call {index} among the later calls of its rank"
            ));
        }
        self.has_edges_across |= line.has_edges_across;
        let communicator = line.communicator.map(|text| self.communicator(text));
        let (role, makes_request) =
            classify(line.name, line.envelope.is_some(), communicator.is_some());
        Ok(Call {
            line: number,
            pos,
            order: line.order,
            issue: line.issue,
            name: self.tree.builder.tables.intern_name(line.name),
            role,
            makes_request,
            envelope: line.envelope,
            communicator: communicator.transpose()?,
            successors: line.successors,
            partner: line.partner,
            source: self.source(line.place),
        })
    }

    /// A last line without a line break may be whole. It is taken to be cut if the same call
    /// stands elsewhere with a line number that begins with this one's.
    fn has_lost_digits(&self, call: &Call) -> bool {
        let calls = self.current.calls.iter().chain(&self.previous.calls);
        let same = calls.filter(|at| (at.name, at.source.file) == (call.name, call.source.file));
        let lines: Vec<_> = same.map(|other| other.source.line.to_string()).collect();
        let own = call.source.line.to_string();
        !lines.contains(&own) && lines.iter().any(|line| line.starts_with(&own))
    }

    /// Nothing repeats the place of an assertion or a leak. It is in doubt if its line number is
    /// shorter than those of the calls.
    fn may_have_lost_digits(&self, line: &Line) -> bool {
        let (Line::Leak {
            place: (_, own), ..
        }
        | Line::Assertion {
            place: (_, own), ..
        }) = line
        else {
            return false;
        };
        let digits = |number: u32| number.checked_ilog10();
        (self.current.calls.iter()).any(|call| digits(call.source.line) > digits(*own))
    }

    fn communicator(&mut self, text: &str) -> Result<Rc<Communicator>, String> {
        if let Some(known) = self.communicators.get(text) {
            return Ok(known.clone());
        }
        let (id, members) = line::communicator(text)?;
        members.iter().try_for_each(|&rank| self.check_rank(rank))?;
        let title = match id {
            0 => "world".into(),
            1 => "self".into(),
            _ => {
                let members: Vec<_> = members.iter().map(u32::to_string).collect();
                format!("{{{}}}", members.join(", "))
            }
        };
        let tables = &mut self.tree.builder.tables;
        let communicator = Rc::new(Communicator {
            spelling: tables.intern_name(text),
            title: tables.intern_name(&title),
            is_world: id == 0,
            members,
        });
        self.communicators.insert(text.into(), communicator.clone());
        Ok(communicator)
    }

    fn source(&mut self, (path, line): Place) -> Source {
        let file = self.tree.builder.tables.intern_name(path);
        self.files.insert(file);
        Source {
            file,
            line,
            function: Name::EMPTY,
        }
    }

    /// An interleaving that is not whole gets no end, and so is not counted.
    fn add_to_tree(&mut self, error: Option<Report>, is_whole: bool) -> Result<(), Error> {
        self.current.direct_starts();
        let (current, previous) = (&self.current, &self.previous);
        let structure = Structure::of(current, self.ranks);
        let step = self.tree.add(&structure, previous)?;
        let builder = &mut self.tree.builder;
        if is_whole {
            let end = match current.is_deadlock {
                true => End::Blocked,
                false => End::Complete,
            };
            let halted = error.is_some();
            builder.set_leaf(
                step,
                Leaf {
                    halted,
                    ..end.into()
                },
            );
        }
        if let Some(error) = error {
            let place = current
                .assertion
                .as_ref()
                .map(|failed| Frame::from(failed.source));
            let stack = place.map(|frame| builder.tables.intern_stack(StackId::EMPTY, frame));
            builder.report_at(step, error, stack.unwrap_or_default());
        }
        // Each list of mismatches repeats the one before it.
        let all = current.mismatches.as_slice();
        let new = all
            .strip_prefix(previous.mismatches.as_slice())
            .unwrap_or(all);
        let mut warnings = reports::leaks(&builder.tables, current);
        warnings.extend(reports::mismatches(&builder.tables, &structure, new));
        warnings.extend(reports::irrelevant_barriers(&builder.tables, &structure));
        for warning in warnings {
            builder.report(step, warning);
        }
        self.previous = std::mem::take(&mut self.current);
        Ok(())
    }

    /// Nothing marks the end of a log, so the last interleaving has to show that it is whole.
    /// Returns a warning if it does not.
    fn add_last(&mut self) -> Result<Option<String>, Error> {
        let last = &self.current;
        let error = reports::error(&self.tree.builder.tables, last, self.ranks);
        let has_ended = |call: &&Call| call.role == OperationRole::End && call.issue.is_some();
        let is_closed = last.is_deadlock
            || last.assertion.is_some()
            || last.last_calls().filter(has_ended).count() == self.ranks as usize;
        if is_closed {
            last.check_references()?;
        }
        let may_be_whole =
            last.by_rank().count() == self.ranks as usize && last.check_references().is_ok();
        if is_closed || (may_be_whole && error.is_some()) {
            return self.add_to_tree(error, true).map(|()| None);
        }
        let stop = format!(
            "line {}: the log is cut short in interleaving {}",
            last.line, last.number
        );
        match reports::vanished(last, self.ranks).filter(|_| may_be_whole) {
            Some(error) => {
                self.add_to_tree(Some(error), false)?;
                Ok(Some(stop + ", which is shown but not counted"))
            }
            None => Ok(Some(stop + ", which is left out")),
        }
    }

    /// `cut` is the number of a last line that is not whole.
    pub fn finish(mut self, cut: Option<u64>) -> Result<Trace, Error> {
        let warning = match self.current.number {
            0 => None,
            _ => self.add_last()?,
        };
        let warning = warning.or(cut.map(|line| format!("line {line}: the log is cut short")));
        let tree = self.tree.builder.finish()?;
        let paths = self.files.iter().map(|&file| tree.tables().name(file));
        let files = paths
            .filter(|path| !path.is_empty())
            .map(|path| SourceFile {
                path: path.into(),
                ..SourceFile::default()
            });
        let mut run = Run::from_origin(Origin::Recorded);
        run.files = files.collect();
        run.end = run.end.filter(|_| warning.is_none());
        let header = &mut run.header;
        (header.tool, header.model) = (VOCABULARY.explorer.into(), "MPI".into());
        // `main` is most likely where a rank's last call is.
        let last_call = self.previous.last_calls().next();
        let program = last_call.map(|call| tree.tables().name(call.source.file));
        header.program = program.unwrap_or_default().into();
        // The log records no flags, but shows these two.
        if self.ranks > 0 {
            header.arguments = vec!["-n".into(), self.ranks.to_string()];
        }
        header
            .arguments
            .extend(self.has_edges_across.then(|| "-f".into()));
        let mut trace = Trace::new(tree, run);
        trace
            .warnings
            .extend(warning.or(self.doubt).map(Warning::Note));
        Ok(trace)
    }
}
