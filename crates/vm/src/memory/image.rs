//! Heap images: a runtime frozen once, from which new ones are made by copying its cells and moving their pointers.
//!
//! Tracing a cell says which cells it refers to, and the words that hold their addresses are its pointers. What a cell
//! owns outside the heap is made again by [`crate::Payload::duplicate`], from the frozen runtime's own copy.

use std::mem::offset_of;
use std::sync::{Mutex, PoisonError};

use hashbrown::{HashMap, HashSet};
use tierce_heap::{CellHeader, CellImage, CellPointer, Place};
use tierce_layout::{CellKind, ShapeId, cells};

use super::{Class, RecordCell, Reference, Tracer};
use crate::object::{InstanceCell, KEY_MASK};
use crate::{BigInt, Gc, Options, Value, Vm, tiers};

/// Names what kept a runtime from being frozen.
#[derive(Debug)]
pub struct Unfreezable(pub String);

/// A word that holds an offset into the region `target`, perhaps under some flags.
struct Pointer {
    region: u32,
    word: u32,
    target: u32,
}

pub struct Image {
    cells: CellImage,
    pointers: Vec<Pointer>,
    /// The cells of the frozen runtime whose copies need more than their pointers moved, in the order to do that.
    owners: Vec<Value>,
    /// It never runs again, and the header of each of its cells has the place of the copy instead of a shape.
    frozen: Mutex<Box<Vm>>,
}

// SAFETY: the frozen runtime, and the cells that `owners` points into, are used only under the lock.
unsafe impl Send for Image {}
// SAFETY: as above.
unsafe impl Sync for Image {}

/// Finds the new runtime's copy of a cell of the frozen one.
pub struct Relocation {
    regions: Vec<usize>,
}

impl Relocation {
    pub fn of<R: Reference>(&self, reference: R) -> R {
        const { assert!(size_of::<R>() == size_of::<usize>()) };
        // SAFETY: the reference is to a cell of the frozen runtime, or a static one.
        let Some(header) =
            reference.cell().map(|cell| unsafe { cell.as_ref() }).filter(|header| !header.is_permanent())
        else {
            return reference;
        };
        let place = Place(header.shape.get().0);
        // SAFETY: a reference to a cell is its address, and the copy is of the same type.
        unsafe { std::mem::transmute_copy(&(self.regions[place.region()] + place.offset())) }
    }
}

/// The class of a record or an instance, and the offset of its payload.
fn payload_of(cell: Value) -> Option<(&'static Class, usize)> {
    match cell.cell_kind()? {
        // SAFETY: all records start alike.
        CellKind::Record => Some((unsafe { cell.assume::<RecordCell<()>>() }.class, size_of::<RecordCell<()>>())),
        CellKind::Instance | CellKind::Exotic => Some((cell.as_object()?.class()?, size_of::<InstanceCell<()>>())),
        _ => None,
    }
}

struct Freezer {
    cells: CellImage,
    places: HashMap<u64, Place>,
    pointers: Vec<Pointer>,
}

impl Freezer {
    /// Makes a word of the cell at `place`, which points into `target`, an offset.
    fn link(&mut self, place: Place, word: usize, target: u64) {
        let Some(&to) = self.places.get(&target) else { return };
        let bits = &mut self.cells.words_mut(place)[word];
        *bits = *bits - target + to.offset() as u64;
        let word = (place.offset() / 8 + word) as u32;
        self.pointers.push(Pointer { region: place.region() as u32, word, target: to.region() as u32 });
    }

    fn link_cell(&mut self, cell: Value, words: usize, tracer: &mut Tracer, texts: &HashSet<u64>) {
        let place = self.places[&cell.bits()];
        if let Some(string) = cell.as_string() {
            let (first, second) = string.referents();
            self.link(place, offset_of!(cells::String, chars) / 8, first as u64);
            second.inspect(|&owner| self.link(place, offset_of!(cells::String, owner) / 8, owner as u64));
            return;
        }
        if texts.contains(&cell.bits()) {
            return;
        }
        // Tracing does not show what these hold, and no other word of theirs can look like an address.
        let is_untraced = matches!(cell.cell_kind(), Some(CellKind::Storage | CellKind::Validity))
            || payload_of(cell).is_some_and(|(class, _)| class.weak);
        let mut targets = HashSet::new();
        if let (Some(pointer), false) = (cell.cell(), is_untraced) {
            tracer.trace_cell(pointer);
            tracer.visit_arriving();
            targets.extend(tracer.marker.take_found().iter().map(|target| target.as_ptr() as u64));
            targets
                .extend(cell.as_object().map(|_| self.cells.words_mut(place)[offset_of!(cells::Object, overflow) / 8]));
        }
        let mask = if cell.cell_kind() == Some(CellKind::PropertyTable) { KEY_MASK } else { u64::MAX };
        for word in 1..words {
            let bits = self.cells.words_mut(place)[word] & mask;
            if is_untraced || targets.contains(&bits) {
                self.link(place, word, bits);
            }
        }
        if let Some(storage) = cell.as_object().and_then(|object| object.as_array_layout()?.storage()) {
            self.link(place, offset_of!(cells::Array, elements) / 8, storage.address() as u64);
        }
    }
}

impl Image {
    /// Freezes an idle runtime. Its extensions and queued jobs are left behind.
    pub fn freeze(mut vm: Box<Vm>) -> Result<Image, Unfreezable> {
        assert!(!vm.is_entered());
        vm.extensions.clear();
        vm.library_state = None;
        vm.is_overdue = |_| false;
        vm.discard_jobs();
        tiers::prepare_to_freeze(&mut vm);
        // From outside, no stack is scanned, so only what the roots reach is left.
        vm.collect_garbage();

        // SAFETY: these are the cells that have just survived.
        let value_of = |cell: CellPointer| unsafe { Gc::<CellHeader>::from_address(cell.as_ptr() as usize) }.value();
        let live = vm.heap.old_cells();
        let mut freezer = Freezer { cells: CellImage::default(), places: HashMap::new(), pointers: Vec::new() };
        for &cell in &live {
            freezer.places.insert(value_of(cell).bits(), freezer.cells.add(&vm.heap, cell));
        }
        let strings = live.iter().filter_map(|&cell| value_of(cell).as_string());
        let texts = strings.filter_map(|string| Some(string.referents().1? as u64)).collect();
        let mut tracer = Tracer::new(vm.heap.probe(), vm.shapes);
        for &cell in &live {
            freezer.link_cell(value_of(cell), vm.heap.extent_of(cell).0 / 8, &mut tracer, &texts);
        }

        let mut owners = Vec::new();
        for cell in live.into_iter().map(value_of) {
            cell.header().inspect(|header| header.shape.set(ShapeId(freezer.places[&cell.bits()].0)));
            let owns = payload_of(cell).is_some_and(|(class, _)| class.duplicate.is_some());
            if owns || cell.as_bigint().is_some() || cell.as_typed_array().is_some() {
                owners.push(cell);
            }
        }
        // A table hashes the BigInts in it, and a view takes its address from its buffer.
        owners.sort_by_key(|cell| (cell.as_bigint().is_none(), cell.as_typed_array().is_some()));
        let options = vm.options.clone();
        let image = Image { cells: freezer.cells, pointers: freezer.pointers, owners, frozen: Mutex::new(vm) };
        image.thaw(options).map(|_| image)
    }

    /// The bytes of cells that each new runtime starts with.
    pub fn size(&self) -> usize {
        self.cells.size()
    }

    /// A new runtime. If it worked once, it always does. `options` must allow the tiers that the frozen one did.
    pub fn thaw(&self, options: Options) -> Result<Box<Vm>, Unfreezable> {
        let library = self.frozen.lock().unwrap_or_else(PoisonError::into_inner).library;
        let mut vm = Vm::without_realm(library, options);
        let to = Relocation { regions: vm.heap.adopt(&self.cells) };
        for pointer in &self.pointers {
            // SAFETY: the word is in its region, which has just been copied there.
            unsafe {
                *(to.regions[pointer.region as usize] as *mut u64).add(pointer.word as usize) +=
                    to.regions[pointer.target as usize] as u64
            };
        }

        let frozen = self.frozen.lock().unwrap_or_else(PoisonError::into_inner);
        vm.inherit_state(&frozen, &to);
        for &original in &self.owners {
            let copy = to.of(original);
            if let Some((class, offset)) = payload_of(original) {
                let payloads = (original.bits() as usize + offset, copy.bits() as usize + offset);
                if let Some(duplicate) = class.duplicate {
                    // SAFETY: both are payloads of this class, and the second is a copy of bits that owns nothing.
                    unsafe { duplicate(&mut vm, &to, payloads.0, payloads.1) }?;
                }
                vm.adopt_payload(copy, class, offset);
            } else if let (Some(original), Some(copy)) = (original.as_bigint(), copy.as_bigint()) {
                // SAFETY: the copy's digits are bits that own nothing.
                unsafe { BigInt::duplicate_into(original, &mut vm, copy) };
            } else if let Some(view) = copy.as_typed_array() {
                view.register(&mut vm);
            }
        }
        Ok(vm)
    }
}

impl Vm {
    fn adopt_payload(&mut self, cell: Value, class: &Class, offset: usize) {
        let finalizer =
            if offset == size_of::<RecordCell<()>>() { class.finalize_record } else { class.finalize_instance };
        cell.cell().inspect(|&cell| self.heap.finalize_with(cell, finalizer));
    }
}
