// https://tc39.es/ecma262/#sec-array.prototype.find
(function find(callback, thisArg = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "find");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  for (let index = 0; index < length; index++) {
    const value = array[index];
    if ($Call(callback, thisArg, value, index, array)) return value;
  }
})
