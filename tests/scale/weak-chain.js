const links = new WeakMap();
let head = {};
for (let i = 0; i < 300000; i++) {
  const next = head;
  links.set((head = {}), next);
}
for (let i = 0; i < 30; i++) Array(500000).fill(head);
let length = 0;
for (; links.has(head); head = links.get(head)) length++;
same(length, 300000);
