//! What each node of a tree is known to do.

use crate::tree::{Anchor, Node, Tree};

#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    /// The fewest code units that it consumes.
    pub min_length: u32,
    /// It matches only at the start of the text.
    pub is_anchored: bool,
    pub has_group: bool,
    /// It can match and leave one of its groups untouched.
    pub has_optional_group: bool,
    pub has_backreference: bool,
    /// Roughly the number of its instructions.
    pub size: u32,
}

impl Facts {
    fn followed_by(self, next: Facts) -> Facts {
        Facts {
            min_length: self.min_length.saturating_add(next.min_length),
            is_anchored: self.is_anchored || next.is_anchored,
            has_group: self.has_group || next.has_group,
            has_optional_group: self.has_optional_group || next.has_optional_group,
            has_backreference: self.has_backreference || next.has_backreference,
            size: self.size.saturating_add(next.size),
        }
    }

    fn or(self, other: Facts) -> Facts {
        Facts {
            min_length: self.min_length.min(other.min_length),
            is_anchored: self.is_anchored && other.is_anchored,
            ..self.followed_by(other).optional()
        }
    }

    fn optional(self) -> Facts {
        Facts {
            min_length: 0,
            is_anchored: false,
            has_optional_group: self.has_group,
            size: self.size.saturating_add(2),
            ..self
        }
    }
}

/// The facts of every node, at the node's own index.
pub(super) fn gather(tree: &Tree) -> Vec<Facts> {
    let leaf = Facts { size: 1, ..Facts::default() };
    let mut all: Vec<Facts> = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        let facts = match node {
            Node::Char(_) | Node::Set(_) => Facts { min_length: 1, ..leaf },
            Node::Sequence(terms) => terms.iter().map(|&id| all[id]).fold(leaf, Facts::followed_by),
            Node::Alternation(options) => options.iter().map(|&id| all[id]).reduce(Facts::or).unwrap_or(leaf),
            Node::Group { body, .. } => all[*body].followed_by(Facts { has_group: true, ..leaf }),
            Node::Repeat { body, quantifier, .. } => {
                let body = if quantifier.min == 0 { all[*body].optional() } else { all[*body] };
                Facts {
                    min_length: body.min_length.saturating_mul(quantifier.min),
                    size: body.size.saturating_mul(quantifier.min.saturating_add(1)),
                    ..body
                }
            }
            Node::Look { body, .. } => all[*body].optional(),
            Node::Anchor(anchor) => Facts { is_anchored: *anchor == Anchor::TextStart, ..leaf },
            Node::WordBoundary { .. } => leaf,
            Node::Backreference { .. } => Facts { has_backreference: true, ..leaf },
        };
        all.push(facts);
    }
    all
}
