// https://tc39.es/ecma262/#sec-array.prototype.filter
(function filter(callback, thisArg = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "filter");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  const result = arraySpeciesCreate(array, 0);
  let count = 0;
  for (let index = 0; index < length; index++) {
    if (index in array) {
      const value = array[index];
      if ($Call(callback, thisArg, value, index, array)) $DefineElement(result, count++, value);
    }
  }
  return result;
})
