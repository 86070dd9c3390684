// https://tc39.es/ecma262/#sec-array.prototype.reduce
(function reduce(callback, total = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "reduce");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  let index = 0;
  if (total === undefined && arguments.length < 2) {
    while (index < length && !(index in array)) index++;
    if (!(index < length)) throwEmptyReduce();
    total = array[index++];
  }
  for (; index < length; index++) {
    if (index in array) total = callback(total, array[index], index, array);
  }
  return total;
})
