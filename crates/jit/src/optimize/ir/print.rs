//! The graph as text.

use std::fmt;

use super::{Graph, NodeId, Op, Repr, Test};

impl Graph {
    fn name(&self, node: NodeId) -> String {
        match self[node].op {
            Op::Constant(bits) => format!("{bits:#x}"),
            Op::Int(value) => value.to_string(),
            Op::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            _ => format!("v{}", node.0),
        }
    }

    /// One line for a node.
    pub fn describe(&self, id: NodeId) -> String {
        let node = &self[id];
        let test = |test| match test {
            Test::Shape(shapes) => format!("Shape{:?}", shapes.iter().map(|shape| shape.0).collect::<Vec<_>>()),
            _ => format!("{test:?}"),
        };
        let op = match node.op {
            Op::Guard(question, expected) => format!("Guard {}{}", if expected { "" } else { "!" }, test(question)),
            Op::Branch(question) => format!("Branch {}", test(question)),
            Op::Load(field) => format!("Load +{}", field.offset),
            Op::Store { field, barrier, .. } => {
                format!("Store +{}{}", field.offset, if barrier { " barrier" } else { "" })
            }
            Op::Allocate { header, size } => format!("Allocate {:?} {size}", header.kind),
            Op::Call { argument_count, .. } => format!("Call {argument_count}"),
            Op::Helper(helper, _) => format!("Helper {helper:?}"),
            Op::Step { .. } => "Step".into(),
            Op::GetAny(_) => "GetAny".into(),
            Op::Poll { .. } => "Poll".into(),
            op => format!("{op:?}"),
        };
        let inputs = node.inputs.iter().map(|&input| self.name(input)).collect::<Vec<_>>().join(", ");
        let pc = node.state.map_or_else(String::new, |state| format!(" @{}", self[state].pc));
        match node.repr {
            Repr::None => format!("{op} ({inputs}){pc}"),
            Repr::Tagged => format!("v{}: {:?} = {op} ({inputs}){pc}", id.0, node.ty),
            repr => format!("v{}: {repr:?} = {op} ({inputs}){pc}", id.0),
        }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers = |blocks: &[super::BlockId]| blocks.iter().map(|block| block.0).collect::<Vec<_>>();
        for (index, block) in self.blocks.iter().enumerate() {
            let kind = if block.is_loop { "loop" } else { "block" };
            writeln!(f, "{kind} {index} from {:?} to {:?}", numbers(&block.predecessors), numbers(&block.successors))?;
            for &node in block.phis.iter().chain(&block.nodes) {
                writeln!(f, "    {}", self.describe(node))?;
            }
        }
        Ok(())
    }
}
