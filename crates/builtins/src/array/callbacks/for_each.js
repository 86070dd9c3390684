// https://tc39.es/ecma262/#sec-array.prototype.foreach
(function forEach(callback, thisArg = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "forEach");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  for (let index = 0; index < length; index++) {
    if (index in array) $Call(callback, thisArg, array[index], index, array);
  }
})
