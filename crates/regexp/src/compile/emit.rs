//! Lays out the instructions of a tree.
//!
//! Each node expands to a short list of [`Step`]s, which may name other nodes. A work stack takes the place of recursion.
//! Until the end, a target in an instruction is the number of a label.

use std::collections::HashMap;
use std::ops::Range;

use super::facts::Facts;
use crate::char_set::CharSet;
use crate::program::{Latin1Bits, Op, Pc, Program, Register, Run, Set, SetId, Start};
use crate::text::{Direction, FIRST_ASTRAL, LEAD_SURROGATES, MAX_CODE_POINT, TRAIL_SURROGATES};
use crate::tree::{Node, NodeId, Quantifier, Reference, Tree, UNBOUNDED};

/// Mandatory repetitions are written out, rather than counted, while they take no more instructions than this.
const MAX_UNROLLED_SIZE: u32 = 48;

type Label = u32;

#[derive(Clone, Copy)]
struct Context {
    direction: Direction,
    /// A match can avoid this node, or backtrack to an earlier pass through it.
    is_conditional: bool,
}

enum Step {
    Node(NodeId, Context),
    Op(Op),
    Bind(Label),
}

struct Emitter<'a> {
    tree: &'a Tree,
    facts: &'a [Facts],
    unicode: bool,
    /// Whether groups are read during the match, and not only after it.
    has_backreference: bool,
    /// The expansion of the current node.
    steps: Vec<Step>,
    labels: Vec<Pc>,
    sets: Vec<Set>,
    set_ids: HashMap<CharSet, SetId>,
    register_count: u32,
}

pub(super) fn emit(tree: &Tree, facts: &[Facts], unicode: bool) -> Program {
    let root = tree.nodes.len() - 1;
    let mut emitter = Emitter {
        tree,
        facts,
        unicode,
        has_backreference: facts[root].has_backreference,
        steps: Vec::new(),
        labels: Vec::new(),
        sets: Vec::new(),
        set_ids: HashMap::new(),
        register_count: tree.group_count * 2,
    };
    let mut ops = Vec::with_capacity(tree.nodes.len());
    let context = Context { direction: Direction::Forward, is_conditional: false };
    let mut work = vec![Step::Op(Op::Match), Step::Node(root, context)];
    while let Some(step) = work.pop() {
        match step {
            Step::Op(op) => ops.push(op),
            Step::Bind(label) => emitter.labels[label as usize] = ops.len() as Pc,
            Step::Node(node, context) => {
                emitter.expand(node, context);
                work.extend(emitter.steps.drain(..).rev());
            }
        }
    }
    let resolve = |target: &mut Pc| *target = emitter.labels[*target as usize];
    for op in &mut ops {
        match op {
            Op::Fork { first, second } => [first, second].into_iter().for_each(resolve),
            Op::Jump(target) | Op::JumpIfCounterBelow { target, .. } | Op::EnterLook { after: target, .. } => {
                resolve(target)
            }
            _ => {}
        }
    }
    Program {
        ops,
        sets: emitter.sets,
        guard_ids: Vec::new(),
        guards: Vec::new(),
        group_count: tree.group_count,
        register_count: emitter.register_count,
        unicode,
        start: Start::default(),
    }
}

impl Emitter<'_> {
    fn expand(&mut self, node: NodeId, context: Context) {
        let direction = context.direction;
        match &self.tree.nodes[node] {
            &Node::Char(c) => self.character(c, direction),
            Node::Set(members) => {
                let set = self.set(members);
                self.op(Op::Set { set, direction });
            }
            Node::Sequence(terms) => {
                self.steps.extend(terms.iter().map(|&term| Step::Node(term, context)));
                self.orient(direction);
            }
            Node::Alternation(options) => self.alternation(options, Context { is_conditional: true, ..context }),
            &Node::Group { index, body } => {
                let undo = context.is_conditional || self.has_backreference;
                self.op(Op::Save { register: index * 2, undo });
                self.steps.push(Step::Node(body, context));
                self.op(Op::Save { register: index * 2 + 1, undo });
                self.orient(direction);
            }
            Node::Repeat { body, quantifier, groups } => self.repeat(*body, *quantifier, groups, context),
            Node::Look { body, direction, negated, groups } => self.look(*body, *direction, *negated, groups),
            &Node::Anchor(anchor) => self.op(Op::Anchor(anchor)),
            Node::WordBoundary { negated, word } => {
                let word = self.set(word);
                self.op(Op::WordBoundary { word, negated: *negated });
            }
            &Node::Backreference { ref target, ignore_case } => {
                // Of the groups that share a name, all but one are unset and so match the empty string.
                let groups = match target {
                    Reference::Number(group) => std::slice::from_ref(group),
                    Reference::Name(name) => &self.tree.names[self.tree.name_index[name]].groups[..],
                };
                self.steps
                    .extend(groups.iter().map(|&group| Step::Op(Op::Backreference { group, ignore_case, direction })));
            }
        }
    }

    /// Turns the current expansion around if it is matched backward.
    fn orient(&mut self, direction: Direction) {
        if direction == Direction::Backward {
            self.steps.reverse();
        }
    }

    fn character(&mut self, c: u32, direction: Direction) {
        match char::from_u32(c) {
            Some(c) => {
                c.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.op(Op::Unit { unit, direction }));
                self.orient(direction);
            }
            // A set knows whether half of a pair may match.
            None => {
                let set = self.set(&CharSet::single(c));
                self.op(Op::Set { set, direction });
            }
        }
    }

    fn alternation(&mut self, options: &[NodeId], context: Context) {
        let Some((&last, others)) = options.split_last() else { return };
        let end = self.label();
        for &option in others {
            let next = self.label();
            self.fork_to(next, true);
            self.steps.extend([Step::Node(option, context), Step::Op(Op::Jump(end)), Step::Bind(next)]);
        }
        self.steps.extend([Step::Node(last, context), Step::Bind(end)]);
    }

    fn look(&mut self, body: NodeId, direction: Direction, negated: bool, groups: &Range<u32>) {
        // Leaving drops the entries that would undo the groups inside, so these entries stand in for them.
        self.clear(groups);
        let (state, after) = (self.registers(2), self.label());
        self.op(Op::EnterLook { state, after, is_positive_lookahead: !negated && direction == Direction::Forward });
        if negated {
            self.fork_to(after, true);
        }
        self.steps.push(Step::Node(body, Context { direction, is_conditional: true }));
        self.op(Op::LeaveLook { state, negated });
        self.steps.push(Step::Bind(after));
    }

    fn repeat(&mut self, body: NodeId, quantifier: Quantifier, groups: &Range<u32>, context: Context) {
        let Quantifier { mut min, mut max, greedy } = quantifier;
        if max == 0 {
            return;
        }
        if (greedy || min == max)
            && let Some(set) = self.as_set(body)
        {
            let gives_back = [min < max; 2];
            return self.op(Op::Run(Run { set, min, max, direction: context.direction, gives_back }));
        }
        let facts = self.facts[body];
        let is_stale_visible = facts.has_optional_group || self.has_backreference;
        let groups = if max > 1 && is_stale_visible { groups.clone() } else { 0..0 };
        let body = Body { node: body, groups, context: Context { is_conditional: true, ..context } };
        let may_be_empty = facts.min_length == 0;

        if min == 1 && max == UNBOUNDED && !may_be_empty {
            let again = self.bound_label();
            self.iteration(&body, None);
            return self.fork_to(again, !greedy);
        }
        if facts.size.saturating_mul(min) <= MAX_UNROLLED_SIZE {
            (0..min).for_each(|_| self.iteration(&body, None));
            max = if max == UNBOUNDED { max } else { max - min };
            min = 0;
        }
        match (min, max) {
            (0, 0) => {}
            (0, 1 | UNBOUNDED) => {
                let (again, exit) = (self.bound_label(), self.label());
                self.fork_to(exit, greedy);
                let entry_position = may_be_empty.then(|| self.registers(1));
                self.iteration(&body, entry_position);
                if let Some(register) = entry_position {
                    self.op(Op::RequireProgress(register));
                }
                if max == UNBOUNDED {
                    self.op(Op::Jump(again));
                }
                self.steps.push(Step::Bind(exit));
            }
            _ => self.counted_loop(&body, Quantifier { min, max, greedy }, may_be_empty),
        }
    }

    fn counted_loop(&mut self, body: &Body, Quantifier { min, max, greedy }: Quantifier, may_be_empty: bool) {
        let counter = self.registers(1);
        let jump_if_below = |bound, target| Op::JumpIfCounterBelow { counter, bound, target };
        self.op(Op::ResetCounter(counter));
        let (again, enter, exit) = (self.bound_label(), self.label(), self.label());
        self.op(jump_if_below(min, enter));
        if max != UNBOUNDED {
            let below_max = self.label();
            self.op(jump_if_below(max, below_max));
            self.steps.extend([Step::Op(Op::Jump(exit)), Step::Bind(below_max)]);
        }
        self.fork_to(exit, greedy);
        self.steps.push(Step::Bind(enter));
        let entry_position = may_be_empty.then(|| self.registers(1));
        self.iteration(body, entry_position);
        if let Some(register) = entry_position {
            // Only the mandatory iterations may be empty.
            let checked = self.label();
            self.op(jump_if_below(min, checked));
            self.steps.extend([Step::Op(Op::RequireProgress(register)), Step::Bind(checked)]);
        }
        self.steps.extend([Step::Op(Op::IncrementCounter(counter)), Step::Op(Op::Jump(again)), Step::Bind(exit)]);
    }

    fn iteration(&mut self, body: &Body, entry_position: Option<Register>) {
        if let Some(register) = entry_position {
            self.op(Op::Save { register, undo: true });
        }
        self.clear(&body.groups);
        self.steps.push(Step::Node(body.node, body.context));
    }

    fn clear(&mut self, groups: &Range<u32>) {
        if !groups.is_empty() {
            self.op(Op::Clear { first: groups.start * 2, end: groups.end * 2 });
        }
    }

    /// Chooses between going on and going to `target`.
    fn fork_to(&mut self, target: Label, prefer_going_on: bool) {
        let next = self.label();
        let (first, second) = if prefer_going_on { (next, target) } else { (target, next) };
        self.steps.extend([Step::Op(Op::Fork { first, second }), Step::Bind(next)]);
    }

    fn as_set(&mut self, node: NodeId) -> Option<SetId> {
        match &self.tree.nodes[node] {
            &Node::Char(c) => Some(self.set(&CharSet::single(c))),
            Node::Set(members) => Some(self.set(members)),
            _ => None,
        }
    }

    fn set(&mut self, members: &CharSet) -> SetId {
        if let Some(&id) = self.set_ids.get(members) {
            return id;
        }
        let id = self.sets.len() as SetId;
        let reads_pairs = self.unicode
            && (members.overlaps(LEAD_SURROGATES.0, TRAIL_SURROGATES.1)
                || members.overlaps(FIRST_ASTRAL, MAX_CODE_POINT));
        self.sets.push(Set { latin1: Latin1Bits::of(members.ranges()), members: members.clone(), reads_pairs });
        self.set_ids.insert(members.clone(), id);
        id
    }

    fn op(&mut self, op: Op) {
        self.steps.push(Step::Op(op));
    }

    fn label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() as Label - 1
    }

    fn bound_label(&mut self) -> Label {
        let label = self.label();
        self.steps.push(Step::Bind(label));
        label
    }

    fn registers(&mut self, count: u32) -> Register {
        self.register_count += count;
        self.register_count - count
    }
}

/// What a loop repeats.
struct Body {
    node: NodeId,
    /// The groups to unset before each iteration.
    groups: Range<u32>,
    context: Context,
}
