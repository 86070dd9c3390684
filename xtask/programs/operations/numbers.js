measure(1000, {
  "Math": [count, (n) => sum(n, (i) => Math.floor(Math.sqrt(i) + Math.max(Math.sin(i), 0) + Math.log(i + 1)))],
  "number to text": [count, (n) => sum(n, (i) => String(i / 7).length + (i / 7).toFixed(2).length + i.toString(16).length)],
  "text to number": [(n) => range(n).map((i) => String(i / 8)), (a) => sum(a.length, (i) => parseInt(a[i]) + parseFloat(a[i]) + Number(a[i]))],
  "BigInt": [count, (n) => { let h = 1n; for (let i = 0; i < n; i++) h = (h * 6364136223846793005n + 1n) % 2n ** 61n; return Number(h % 1000n); }],
  "Date fields": [count, (n) => sum(n, (i) => { const d = new Date(2020, 1, i); return d.getMonth() + d.getDay(); })],
  "Date text": [count, (n) => sum(n, (i) => Date.parse(new Date(i * 1e9).toISOString()) % 7)],
});
