// https://tc39.es/ecma262/#sec-array.prototype.findindex
(function findIndex(callback, thisArg = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "findIndex");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  for (let index = 0; index < length; index++) {
    if ($Call(callback, thisArg, array[index], index, array)) return index;
  }
  return -1;
})
