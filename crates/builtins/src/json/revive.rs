//! `JSON.parse` with a reviver, which is told the source text of each primitive that is still as it was parsed.

use std::collections::HashMap;
use std::ops::Range;

use tierce_vm::{Array, Completion, Descriptor, Flags, JsString, Object, PropertyKey, Value, Vm, names};

use super::parse::{self, Observer};

/// The values as parsed, numbered in the order in which they ended.
struct Snapshot {
    values: Array,
    sources: Vec<Range<usize>>,
    /// The members whose array or object has not ended yet, as the bits of their key and their number.
    unclaimed: Vec<(u64, usize)>,
    /// From the number of an array or object and the bits of a key, to the number of the member.
    members: HashMap<(usize, u64), usize>,
    /// Keeps the keys alive, so that their bits stay theirs.
    keys: Array,
}

impl Observer for Snapshot {
    fn value(&mut self, vm: &mut Vm, value: Value, source: Range<usize>) {
        let number = self.sources.len();
        while let Some((key, member)) = self.unclaimed.pop_if(|member| self.sources[member.1].start > source.start) {
            // Of two members with one key, the later counts, and is met first here.
            self.members.entry((number, key)).or_insert(member);
        }
        self.values.push_unchecked(vm, value);
        self.sources.push(source);
    }

    fn member(&mut self, vm: &mut Vm, key: PropertyKey) {
        self.keys.push_unchecked(vm, key.to_raw_value());
        self.unclaimed.push((key.to_raw_value().bits(), self.sources.len() - 1));
    }
}

pub fn parse(vm: &mut Vm, text: JsString, reviver: Value) -> Completion<Value> {
    let (values, keys) = (Array::list(vm), Array::list(vm));
    let mut snapshot = Snapshot { values, sources: Vec::new(), unclaimed: Vec::new(), members: HashMap::new(), keys };
    let (value, root) = (parse::parse(vm, text, &mut snapshot)?, Object::new(vm));
    root.put(vm, names::EMPTY, value, Flags::DEFAULT);
    Walk { text, reviver, snapshot: &snapshot }.revive(vm, root, names::EMPTY, Some(values.len() - 1))
}

struct Walk<'a> {
    text: JsString,
    reviver: Value,
    snapshot: &'a Snapshot,
}

impl Walk<'_> {
    /// <https://tc39.es/ecma262/#sec-internalizejsonproperty>
    fn revive(&self, vm: &mut Vm, holder: Object, key: PropertyKey, parsed: Option<usize>) -> Completion<Value> {
        vm.check_native_stack()?;
        let (value, context) = (holder.get(vm, key)?, Object::new(vm));
        let parsed = parsed.filter(|&number| self.snapshot.values.at(number).same_value(vm, value));
        if let Some(object) = value.as_object() {
            let revive_member = |vm: &mut Vm, key: PropertyKey| {
                let member = parsed.and_then(|number| self.snapshot.members.get(&(number, key.to_raw_value().bits())));
                match self.revive(vm, object, key, member.copied())?.defined() {
                    Some(revived) => object.try_define(vm, key, &Descriptor::data(revived, Flags::DEFAULT))?,
                    None => object.try_delete(vm, key)?,
                };
                vm.poll()
            };
            if value.is_array(vm)? {
                for index in 0..object.length(vm)? {
                    let key = tierce_vm::IntoKey::into_key(index, vm);
                    revive_member(vm, key)?;
                }
            } else {
                object.enumerable_own_keys(vm)?.iter().try_for_each(|key| revive_member(vm, key))?;
            }
        } else if let Some(Range { start, end }) = parsed.map(|number| self.snapshot.sources[number].clone()) {
            let source = self.text.substring(vm, start, end);
            context.put(vm, names::source, source.value(), Flags::DEFAULT);
        }
        let key = key.to_value(vm);
        vm.call(self.reviver, holder.value(), &[key, value, context.value()])
    }
}
