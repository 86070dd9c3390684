//! One collection: the roots, then weak references.

use tierce_heap::{Request, Scope};

use super::{Trace, Tracer};
use crate::{Completion, Vm, tiers};

impl Vm {
    /// Collects everything that cannot be reached.
    pub fn collect_garbage(&mut self) {
        self.collect(Scope::Full);
    }

    /// Makes up for a collection that was given up to end a script in time.
    #[inline]
    pub fn finish_collecting(&mut self) {
        if self.heap.was_abandoned() {
            self.collect_garbage();
        }
    }

    pub(crate) fn collect(&mut self, scope: Scope) {
        let _span = tiers::span(self, "gc", None);
        tierce_asm::with_registers_on_stack(|stack_pointer| self.collect_above(scope, stack_pointer));
    }

    #[inline(never)]
    fn collect_above(&mut self, scope: Scope, stack_pointer: usize) {
        let native = stack_pointer..self.stack.native_base;
        let values = self.stack.base as usize..self.top as usize;
        // SAFETY: both ranges are stack memory of this thread that is in use, or empty. The read is volatile because
        // the words belong to other frames, and need not have been written.
        let read = |address| unsafe { (address as *const usize).read_volatile() };
        let words = native.step_by(size_of::<usize>()).chain(values.step_by(size_of::<usize>())).map(read);
        let marker = self.heap.begin(scope, words);
        let mut tracer = Tracer::new(marker, self.shapes);

        self.trace_roots(&mut tracer);
        let mut weak_cells_done = 0;
        while !tracer.drain_some() || trace_next_ephemerons(&mut tracer, &mut weak_cells_done) {
            let asked = self.signal().is_requested(Request::Terminate) && !self.heap.was_abandoned();
            if asked && (self.is_overdue)(self) {
                return self.heap.abandon(tracer.marker);
            }
        }
        if self.options.stress_gc && scope == Scope::Young {
            self.verify_barriers(&mut tracer);
        }
        self.clear_weak_references(&mut tracer);
        self.heap.finish(tracer.marker);
    }

    fn trace_roots(&mut self, tracer: &mut Tracer) {
        self.exception.trace(tracer);
        self.main_realm.trace(tracer);
        self.realm_override.trace(tracer);
        self.throw_site.map(|site| site.code).trace(tracer);
        self.pending_clean_ups.trace(tracer);
        self.shape_table.trace_roots(tracer);
        self.language.trace(tracer);
        self.extensions.iter().chain(&self.library_state).for_each(|extension| extension.1.trace(tracer));
        tiers::trace_roots(self, tracer);
    }

    /// Every reference of a marked cell must be marked by now. One that is not was stored without a barrier.
    fn verify_barriers(&self, tracer: &mut Tracer) {
        let weak_cells = tracer.weak_cells.len();
        for cell in self.heap.marked_cells(&tracer.marker) {
            tracer.trace_cell(cell);
            tracer.visit_arriving();
            while tracer.visit_stretch() {}
            if let Some(missed) = tracer.marker.pop() {
                // SAFETY: both cells are marked.
                let (owner, missed) = unsafe { (cell.as_ref().kind, missed.as_ref().kind) };
                panic!("a {missed:?} was stored in a {owner:?} without a write barrier");
            }
        }
        tracer.weak_cells.truncate(weak_cells);
    }

    fn clear_weak_references(&mut self, tracer: &mut Tracer) {
        for weak in &tracer.weak_cells {
            // SAFETY: the entry was made from a cell of that class, which is marked.
            if unsafe { (weak.class.clear_weak)(weak.payload, tracer) } {
                self.pending_clean_ups.push_back(weak.cell);
            }
        }
        tiers::sweep(self, tracer);
        self.megamorphic.sweep(tracer);
        self.atoms.sweep(tracer);
        self.views.sweep(tracer);
        self.shape_table.sweep(tracer);
    }

    /// Runs one clean-up that a collection asked for through [`crate::Payload::clear_weak`]. Gives whether there was one.
    pub fn run_clean_up(&mut self) -> Completion<bool> {
        let Some(cell) = self.pending_clean_ups.pop_front() else { return Ok(false) };
        if let Some(class) = cell.as_object().and_then(|object| object.class()) {
            (class.clean_up)(self, cell)?;
        }
        Ok(true)
    }
}

/// Gives whether there was a weak cell that had not had its turn.
fn trace_next_ephemerons(tracer: &mut Tracer, done: &mut usize) -> bool {
    let Some(weak) = tracer.weak_cells.get(*done) else { return false };
    let (class, payload) = (weak.class, weak.payload);
    // SAFETY: the entry was made from a cell of that class, which is marked.
    unsafe { (class.trace_ephemerons)(payload, tracer) };
    *done += 1;
    true
}
