// Sorts the first `length` of `items` stably. `spare` is as long, and the result is whichever of the two is returned.
(function sort(items, spare, length, compare) {
  const RUN = 8;
  for (let start = 0; start < length; start += RUN) {
    const end = start + RUN < length ? start + RUN : length;
    for (let next = start + 1; next < end; next++) {
      const item = items[next];
      if (!(+compare(item, items[next - 1]) < 0)) continue;
      let low = start;
      for (let high = next - 1; low < high; ) {
        const middle = (low + high) >> 1;
        if (+compare(item, items[middle]) < 0) high = middle;
        else low = middle + 1;
      }
      for (let at = next; at > low; at--) items[at] = items[at - 1];
      items[low] = item;
    }
  }
  for (let width = RUN; width < length; width *= 2) {
    for (let start = 0; start < length; start += 2 * width) {
      const middle = start + width < length ? start + width : length;
      const end = middle + width < length ? middle + width : length;
      let left = start;
      let right = middle;
      let to = start;
      // Runs that are already in order cost one comparison.
      if (right < end && +compare(items[right], items[right - 1]) < 0) {
        while (left < middle && right < end) {
          spare[to++] = +compare(items[right], items[left]) < 0 ? items[right++] : items[left++];
        }
      }
      while (left < middle) spare[to++] = items[left++];
      while (right < end) spare[to++] = items[right++];
    }
    const merged = spare;
    spare = items;
    items = merged;
  }
  return items;
})
