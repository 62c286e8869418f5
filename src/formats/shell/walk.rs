//! Walks a parsed line in the order in which a shell would run it, keeping track of the folder and the variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use shuck_ast as ast;
use shuck_ast::{BinaryOp, CompoundCommand, RedirectKind, RedirectTarget};
use shuck_parser::parser::Parser;
use shuck_parser::{ShellDialect, ShellProfile};

use super::launch::{self, Launch};
use super::{Change, Command, Folder, Script, Word, limits};

const MAX_SYNTAX_DEPTH: usize = 16;
const MAX_PARSER_STEPS: usize = 20_000;
/// How deep wrappers, runners and `bash -c` may nest.
const MAX_LAUNCH_DEPTH: usize = 8;
/// How much text a line may give, since `a=$a$a` doubles it.
const MAX_OUTPUT_BYTES: usize = 2 * 1024 * 1024;

pub fn script(line: &str) -> Script {
    let (mut script, mut bytes_left) = (Script { is_parsed: true, ..Script::default() }, MAX_OUTPUT_BYTES);
    let shell = Shell::default();
    Walker { source: line, shell, depth: 0, script: &mut script, bytes_left: &mut bytes_left }.parse();
    if bytes_left == 0 { Script::default() } else { script }
}

/// What a subshell inherits, and cannot change for its parent.
#[derive(Clone, Default)]
pub(super) struct Shell {
    folder: Folder,
    /// Where `cd -` leads.
    previous: Option<Folder>,
    /// Where `popd` leads.
    pushed: Vec<Rc<Folder>>,
    /// Only those whose value is known.
    pub variables: Rc<BTreeMap<String, Rc<str>>>,
}

pub(super) struct Walker<'a> {
    pub source: &'a str,
    pub shell: Shell,
    depth: usize,
    script: &'a mut Script,
    bytes_left: &'a mut usize,
}

impl<'a> Walker<'a> {
    fn parse(&mut self) {
        let source = self.source;
        if !limits::allow(source) || !self.spend(source.len()) {
            self.script.is_parsed = false;
            return;
        }
        let bash = ShellProfile::native(ShellDialect::Bash);
        let parsed = Parser::with_limits_and_profile(source, MAX_SYNTAX_DEPTH, MAX_PARSER_STEPS, bash).parse();
        if parsed.is_ok() {
            self.statements(&parsed.file.body);
        } else {
            self.script.is_parsed = false;
        }
    }

    /// Counts text against [`MAX_OUTPUT_BYTES`]. Returns `false` once that is used up.
    pub fn spend(&mut self, bytes: usize) -> bool {
        *self.bytes_left = self.bytes_left.saturating_sub(bytes);
        *self.bytes_left > 0
    }

    pub fn written(&self, span: ast::Span) -> &'a str {
        self.source.get(span.start.offset()..span.end.offset()).unwrap_or_default()
    }

    pub fn in_subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let parent = self.shell.clone();
        walk(self);
        self.shell = parent;
    }

    pub fn statements(&mut self, statements: &ast::StmtSeq) {
        for statement in statements.iter() {
            match statement.terminator {
                Some(ast::StmtTerminator::Background(_)) => self.in_subshell(|walker| walker.chain(statement)),
                _ => self.chain(statement),
            }
        }
    }

    /// Walks `a && b | c`. Its tree is as deep as the chain is long, so this does not recurse.
    fn chain(&mut self, statement: &ast::Stmt) {
        // Each has its stage, if it is in a pipe: whether something comes before it there.
        let mut pending = vec![(statement, None)];
        while let Some((statement, is_piped)) = pending.pop() {
            match (&statement.command, is_piped) {
                (ast::Command::Binary(pair), _) if matches!(pair.op, BinaryOp::Pipe | BinaryOp::PipeAll) => {
                    pending.extend([(&*pair.right, Some(true)), (&*pair.left, is_piped.or(Some(false)))]);
                }
                (ast::Command::Binary(pair), _) => pending.extend([(&*pair.right, None), (&*pair.left, None)]),
                (_, Some(is_piped)) => self.in_subshell(|walker| walker.statement(statement, is_piped)),
                (_, None) => self.statement(statement, false),
            }
        }
    }

    fn statement(&mut self, statement: &ast::Stmt, is_piped: bool) {
        let folder = self.shell.folder.clone();
        let (mut input, mut outputs) = (None, Vec::new());
        for redirect in &statement.redirects {
            let target = match &redirect.target {
                RedirectTarget::Heredoc(document) => self.here_document(document),
                RedirectTarget::Word(word) => self.word(word),
            };
            match redirect.kind {
                RedirectKind::HereDoc | RedirectKind::HereDocStrip | RedirectKind::HereString => input = Some(target),
                RedirectKind::Output | RedirectKind::Clobber | RedirectKind::Append | RedirectKind::OutputBoth => {
                    outputs.push(target);
                }
                _ => {}
            }
        }
        match &statement.command {
            ast::Command::Simple(simple) => self.simple(simple, Command { input, is_piped, ..Command::default() }),
            ast::Command::Decl(declaration) => self.declaration(declaration),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => self.in_subshell(|walker| walker.chain(&function.body)),
            _ => {}
        }
        for file in &outputs {
            self.change(&folder, file);
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        let bodies = match compound {
            CompoundCommand::Subshell(body) => return self.in_subshell(|walker| walker.statements(body)),
            CompoundCommand::Time(time) => return time.command.iter().for_each(|timed| self.chain(timed)),
            CompoundCommand::Conditional(test) => return self.condition(&test.expression),
            CompoundCommand::BraceGroup(body) => vec![body],
            CompoundCommand::If(it) => {
                let others = it.elif_branches.iter().flat_map(|(condition, body)| [condition, body]);
                [&it.condition, &it.then_branch].into_iter().chain(others).chain(&it.else_branch).collect()
            }
            CompoundCommand::For(it) => {
                for word in it.words.iter().flatten() {
                    self.word(word);
                }
                for name in it.targets.iter().filter_map(|target| target.name.as_ref()) {
                    self.set(name.as_str(), None);
                }
                vec![&it.body]
            }
            CompoundCommand::Case(it) => {
                self.word(&it.word);
                it.cases.iter().map(|case| &case.body).collect()
            }
            CompoundCommand::While(it) => vec![&it.condition, &it.body],
            CompoundCommand::Until(it) => vec![&it.condition, &it.body],
            CompoundCommand::ArithmeticFor(it) => vec![&it.body],
            CompoundCommand::Select(it) => vec![&it.body],
            _ => Vec::new(),
        };
        for body in bodies {
            self.statements(body);
        }
    }

    /// Walks the commands in `[[ -z $(gofmt -l .) ]]`.
    fn condition(&mut self, expression: &ast::ConditionalExpr) {
        let mut pending = vec![expression];
        while let Some(expression) = pending.pop() {
            match expression {
                ast::ConditionalExpr::Binary(it) => pending.extend([&*it.right, &*it.left]),
                ast::ConditionalExpr::Unary(it) => pending.push(&it.expr),
                ast::ConditionalExpr::Parenthesized(it) => pending.push(&it.expr),
                ast::ConditionalExpr::Word(word) => drop(self.word(word)),
                _ => {}
            }
        }
    }

    fn declaration(&mut self, declaration: &ast::DeclClause) {
        let mut words = vec![Word::seen(declaration.variant.as_str())];
        for operand in &declaration.operands {
            words.push(match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => self.word(word),
                ast::DeclOperand::Name(variable) => Word::seen(variable.name.as_str()),
                ast::DeclOperand::Assignment(assignment) => {
                    let value = self.assign(assignment);
                    Word { text: format!("{}={}", assignment.target.name.as_str(), value.text), ..value }
                }
            });
        }
        self.run(&words, Command { folder: self.shell.folder.clone(), is_builtin: true, ..Command::default() });
    }

    fn assign(&mut self, assignment: &ast::Assignment) -> Word {
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => self.word(word),
            ast::AssignmentValue::Compound(array) => Word { text: self.written(array.span).to_owned(), is_seen: false },
        };
        let is_known = value.is_seen && !assignment.append;
        self.set(assignment.target.name.as_str(), if is_known { Some(&value.text) } else { None });
        value
    }

    fn set(&mut self, name: &str, value: Option<&str>) {
        // A subshell copies the variables when it first sets one.
        if !self.spend(self.shell.variables.len()) {
            return;
        }
        let variables = Rc::make_mut(&mut self.shell.variables);
        match value {
            Some(value) => variables.insert(name.to_owned(), value.into()),
            None => variables.remove(name),
        };
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, command: Command) {
        if self.written(simple.name.span).is_empty() {
            return simple.assignments.iter().for_each(|assignment| drop(self.assign(assignment)));
        }
        let mut folder = self.shell.folder.clone();
        self.in_subshell(|walker| {
            for assignment in simple.assignments.iter() {
                let value = walker.assign(assignment);
                if matches!(assignment.target.name.as_str(), "GIT_DIR" | "GIT_WORK_TREE") {
                    folder = walker.shell.folder.join(&value);
                }
            }
        });
        let words: Vec<Word> = [&simple.name].into_iter().chain(&simple.args).flat_map(|it| self.fields(it)).collect();
        self.run(&words, Command { folder, is_builtin: true, ..command });
    }

    /// Records the command in `words`, and whatever it starts. `context` is what it inherits, and has `is_builtin`
    /// set if the shell itself looks the program up.
    fn run(&mut self, words: &[Word], context: Command) {
        let Some((name, arguments)) = words.split_first() else { return };
        let program = launch::program_name(name);
        let is_builtin = context.is_builtin && launch::is_builtin(&name.text);
        let mut command = Command { program, arguments: arguments.to_vec(), is_builtin, ..context };
        let launch = launch::launch(&command);
        if self.depth == MAX_LAUNCH_DEPTH && !matches!(launch, Launch::Nothing) {
            self.script.is_parsed = false;
            return;
        }
        match launch {
            Launch::Nothing => {
                command.folder = launch::folder(&command, arguments.len());
                self.record(command);
            }
            Launch::Wraps(inner) | Launch::Runs(inner) => {
                let folder = launch::folder(&command, arguments.len() - inner.len());
                let mut context = Command { folder, ..command.clone() };
                if matches!(launch, Launch::Runs(_)) {
                    self.record(context.clone());
                    context.runner = self.script.commands.len().checked_sub(1);
                } else {
                    context.has_more_arguments |= command.program == "xargs";
                    context.wrappers.push(command.program.clone());
                }
                self.depth += 1;
                self.run(inner, context);
                self.depth -= 1;
            }
            Launch::Reads(source) => {
                let shell = Shell { folder: command.folder, ..self.shell.clone() };
                let (script, bytes_left) = (&mut *self.script, &mut *self.bytes_left);
                let mut inner = Walker { source: &source, shell, depth: self.depth + 1, script, bytes_left };
                inner.parse();
                if command.program == "eval" {
                    self.shell = inner.shell;
                }
            }
        }
    }

    fn record(&mut self, command: Command) {
        let words = command.arguments.iter().chain(&command.input);
        if !self.spend(words.map(|word| word.text.len() + 1).sum::<usize>() + path_length(&command.folder)) {
            return;
        }
        if command.is_builtin {
            self.apply_builtin(&command);
        }
        let (folder, files): (_, Vec<Word>) =
            (command.folder.clone(), launch::written_files(&command).into_iter().cloned().collect());
        self.script.commands.push(command);
        for file in &files {
            self.change(&folder, file);
        }
    }

    fn apply_builtin(&mut self, command: &Command) {
        let arguments = command.read_arguments();
        let plain = arguments.iter().filter_map(|argument| argument.plain());
        let shell = &mut self.shell;
        let folder = match (command.program.as_str(), plain.clone().next()) {
            ("cd", Some(word)) if word.text == "-" => shell.previous.take().unwrap_or(Folder::Unknown),
            ("cd" | "pushd", Some(word)) => shell.folder.join(word),
            ("cd", None) => shell.folder.join(&Word::seen("~")),
            ("pushd", None) => Folder::Unknown,
            ("popd", _) => shell.pushed.pop().map_or(Folder::Unknown, Rc::unwrap_or_clone),
            ("read" | "unset", _) => return plain.for_each(|name| self.set(&name.text, None)),
            _ => return,
        };
        if command.program == "pushd" {
            shell.pushed.push(Rc::new(shell.folder.clone()));
        }
        shell.previous = Some(std::mem::replace(&mut shell.folder, folder));
    }

    fn change(&mut self, folder: &Folder, file: &Word) {
        let is_device = file.text.starts_with("/dev/") || file.text.eq_ignore_ascii_case("nul");
        if let Folder::Path(path) = folder.join(file)
            && !is_device
            && !file.text.is_empty()
            && self.spend(path.len())
        {
            self.script.changes.push(Change { path, commands_before: self.script.commands.len() });
        }
    }
}

fn path_length(folder: &Folder) -> usize {
    match folder {
        Folder::Path(path) => path.len(),
        Folder::Same | Folder::Unknown => 0,
    }
}
