// https://tc39.es/ecma262/#sec-array.prototype.flatmap
(function flatMap(callback, thisArg = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "flatMap");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  const result = arraySpeciesCreate(array, 0);
  let count = 0;
  for (let index = 0; index < length; index++) {
    if (index in array) {
      const value = $Call(callback, thisArg, array[index], index, array);
      if ($IsObject(value)) count = flattenInto(result, count, value);
      else $DefineElement(result, count++, value);
    }
  }
  return result;
})
