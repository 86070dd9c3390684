// https://tc39.es/ecma262/#sec-array.prototype.findlast
(function findLast(callback, thisArg = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "findLast");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    const value = array[index];
    if ($Call(callback, thisArg, value, index, array)) return value;
  }
})
