// https://tc39.es/ecma262/#sec-array.prototype.findlastindex
(function findLastIndex(callback, thisArg = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "findLastIndex");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    if ($Call(callback, thisArg, array[index], index, array)) return index;
  }
  return -1;
})
