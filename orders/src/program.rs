//! The user's program: one or more clients, each of which can be run with edits.

use crate::ir::Module;
use crate::site::{Edit, Operation, OperationKind, OperationOrders, Place, resolved};
use crate::source::{OtherWrapper, OtherWrappers, Texts};
use litmus::{AtomicCall, Test};
use runner::{Build, BuildError, Compiler, Error, Genmc, Job, Outcome, Stop, Unit, Update};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use trace::Ordering;

/// GenMC would otherwise pick a stronger model for some orders, and it takes acquire and release
/// accesses for the model RA, in which a read-modify-write with either order has both.
const KEEP_MODEL: &str = "-disable-mm-detector";

pub struct Program {
    pub clients: Vec<Client>,
    /// Litmus tests need none.
    compiler: Option<Compiler>,
}

pub struct Client {
    /// Its `program` is the file with `main`.
    pub job: Job,
    code: Code,
}

enum Code {
    Litmus(Test),
    Compiled {
        genmc: Genmc,
        units: Vec<Unit>,
        module: Module,
    },
}

impl Program {
    /// Each file that defines `main` is a client, and is linked with all files that do not.
    pub fn load(
        job: &Job,
        build: &Build,
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<Self, BuildError> {
        let job_for = |file: &Path| Job {
            program: file.into(),
            ..job.clone()
        };
        if build.files(job).all(runner::is_litmus) && build.compile_commands.is_none() {
            let client = |job: Job| {
                Build::default().check_files(&job)?;
                let code = Code::Litmus(runner::read_litmus(&job)?);
                Ok(Client { job, code })
            };
            let clients = build
                .files(job)
                .map(job_for)
                .map(client)
                .collect::<Result<_, Error>>()?;
            return Ok(Self {
                clients,
                compiler: None,
            });
        }
        build.check_files(job)?;
        let genmc = recording_genmc(job)?;
        let (compiler, units) = (Compiler::of(&genmc, stop)?, build.units(job, update)?);
        let texts = units
            .iter()
            .map(|unit| compiler.compile(unit, stop, update));
        let texts = texts.collect::<Result<Vec<_>, _>>()?;
        let has_main = |&file: &usize| {
            texts[file]
                .lines()
                .any(|line| line.starts_with("define ") && line.contains(" @main("))
        };
        let (mut mains, mut shared): (Vec<_>, Vec<_>) = (0..units.len()).partition(has_main);
        if mains.is_empty() {
            // GenMC may have been told of another entry function. If not, it will say so.
            mains.push(shared.remove(0));
        }
        let mut clients = Vec::new();
        for main in mains {
            let files = || [main].into_iter().chain(shared.iter().copied());
            let parts: Vec<_> = files().map(|file| texts[file].as_str()).collect();
            let code = Code::Compiled {
                genmc: genmc.clone(),
                units: files().map(|file| units[file].clone()).collect(),
                module: Module::parse(&compiler.link(&parts, stop, update)?),
            };
            let mut job = job_for(&units[main].file);
            if !job.genmc_args.iter().any(|flag| flag.ends_with(KEEP_MODEL)) {
                job.genmc_args.insert(0, KEEP_MODEL.into());
            }
            clients.push(Client { job, code });
        }
        Ok(Self {
            clients,
            compiler: Some(compiler),
        })
    }

    /// Read now, since the user may go on editing during a long search.
    pub fn read_sources(&self) -> Texts {
        let mut files = BTreeSet::new();
        for client in &self.clients {
            match &client.code {
                Code::Compiled { module, .. } => files.extend(module.sources().cloned()),
                Code::Litmus(_) => files.extend([resolved(&client.job.program)]),
            }
        }
        let read = |file: PathBuf| std::fs::read(&file).ok().map(|text| (file, text));
        files
            .into_iter()
            .filter(|file| file.is_file())
            .filter_map(read)
            .collect()
    }

    /// For each edited site that calls a wrapper, the library's own wrapper with the new orders.
    /// This only improves the advice, so a failure to find out is no error.
    pub fn replacement_wrappers(&self, edits: &[Edit], stop: &Stop) -> OtherWrappers {
        let other = |is_stronger| move |(site, name)| (site, OtherWrapper { name, is_stronger });
        let mut found: OtherWrappers = self
            .wrappers_like(edits, stop)
            .into_iter()
            .map(other(false))
            .collect();
        // Many libraries have no acq_rel. What passes with it passes with seq_cst too.
        let lacks_wrapper = |edit: &&Edit| {
            let is_strengthened =
                edit.wanted != edit.written && edit.wanted.order.covers(edit.written.order);
            is_strengthened
                && edit.wanted.order == Ordering::AcqRel
                && !found.contains_key(edit.operation.site())
        };
        let strongest = |edit: &Edit| {
            let wanted = OperationOrders {
                order: Ordering::SeqCst,
                failure: edit.wanted.failure.map(|_| Ordering::SeqCst),
            };
            Edit {
                wanted,
                ..edit.clone()
            }
        };
        let is_only_edit = |edit: &&Edit| {
            edits
                .iter()
                .filter(|other| other.operation.site() == edit.operation.site())
                .count()
                == 1
        };
        let stronger: Vec<_> = edits
            .iter()
            .filter(lacks_wrapper)
            .filter(is_only_edit)
            .map(strongest)
            .collect();
        found.extend(
            self.wrappers_like(&stronger, stop)
                .into_iter()
                .map(other(true)),
        );
        found
    }

    fn wrappers_like(&self, edits: &[Edit], stop: &Stop) -> HashMap<Place, String> {
        let mut found = HashMap::new();
        for client in &self.clients {
            let (Code::Compiled { units, module, .. }, Some(compiler)) =
                (&client.code, &self.compiler)
            else {
                continue;
            };
            let is_open = |edit: &&Edit| {
                let operation = &edit.operation;
                edit.wanted != edit.written
                    && operation.path.len() > 1
                    && !found.contains_key(operation.site())
                    && module.has(operation)
            };
            let sites: Vec<_> = edits
                .iter()
                .filter(is_open)
                .map(|edit| edit.operation.site())
                .collect();
            // Linking would drop the wrappers that nothing calls, so each file is searched alone.
            for mut unit in units.iter().filter(|_| !sites.is_empty()).cloned() {
                unit.flags.push("-femit-all-decls".into());
                if let Ok(text) = compiler.compile(&unit, stop, &mut drop) {
                    let edited = Module::parse(&Module::parse(&text).with_edits(edits));
                    let optimise = |ir: &str| compiler.optimise(ir, stop, &mut drop).ok();
                    found.extend(edited.replacements(sites.iter().copied(), optimise));
                }
            }
        }
        found
    }
}

fn recording_genmc(job: &Job) -> Result<Genmc, Error> {
    let genmc = Genmc::find(job)?;
    if genmc.has_current_patch() {
        return Ok(genmc);
    }
    Err(Error::Job(format!(
        "{} records no call stacks, so its failures do not say which site to change. \
         Run `genmc-trace patch DIR` on GenMC's source tree, and build it again.",
        genmc.path().display()
    )))
}

impl Client {
    /// Records the program with these edits into `output`.
    pub fn run(
        &self,
        edits: &[Edit],
        output: &Path,
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<Outcome, Error> {
        let job = Job {
            output: output.into(),
            ..self.job.clone()
        };
        match &self.code {
            Code::Compiled { genmc, module, .. } => {
                genmc.run_ir(&job, &module.with_edits(edits), stop, update)
            }
            Code::Litmus(test) => {
                let mut test = test.clone();
                for edit in edits {
                    if let Some(call) = self.litmus_call(&edit.operation) {
                        edit_test(&mut test, call, edit)
                            .map_err(|error| Error::Job(error.to_string()))?;
                    }
                }
                runner::run_litmus(&job, &test, stop, update)
            }
        }
    }

    /// The file that this client's traces call `name`.
    pub fn file(&self, name: &str) -> PathBuf {
        match &self.code {
            Code::Compiled { module, .. } => module.file(name),
            Code::Litmus(_) => resolved(&self.job.program),
        }
    }

    /// The orders that the source gives an operation, whose event had the orders `seen`.
    /// `None` if the source has no such operation.
    pub fn written(&self, operation: &Operation, seen: OperationOrders) -> Option<OperationOrders> {
        match &self.code {
            Code::Compiled { module, .. } => module.has(operation).then_some(seen),
            Code::Litmus(_) => self.litmus_call(operation).map(|call| OperationOrders {
                order: call.ordering,
                failure: call.failure_ordering,
            }),
        }
    }

    /// For a litmus test, whether it is the executions that satisfy its condition that are wrong.
    pub fn forbids_witnesses(&self) -> Option<bool> {
        match &self.code {
            Code::Litmus(test) => Some(!test.requires_condition()),
            Code::Compiled { .. } => None,
        }
    }

    fn litmus_call(&self, operation: &Operation) -> Option<AtomicCall> {
        let (Code::Litmus(test), site) = (&self.code, operation.site()) else {
            return None;
        };
        let is_it = |call: &AtomicCall| {
            (
                call.line,
                call.column,
                OperationKind::of(call.kind, call.ordering),
            ) == (site.line, site.column, Some(operation.kind))
        };
        (test.atomic_calls().find(is_it)).filter(|_| site.file == resolved(&self.job.program))
    }
}

fn edit_test(
    test: &mut Test,
    mut call: AtomicCall,
    edit: &Edit,
) -> Result<(), litmus::NoRoomForFence> {
    (call.ordering, call.failure_ordering) = (edit.wanted.order, edit.wanted.failure);
    test.set_orderings(call);
    for (is_after, fence) in [(false, edit.fence_before), (true, edit.fence_after)] {
        if let Some(order) = fence {
            test.insert_fence(call, is_after, order)?;
        }
    }
    Ok(())
}
