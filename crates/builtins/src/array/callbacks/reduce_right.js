// https://tc39.es/ecma262/#sec-array.prototype.reduceright
(function reduceRight(callback, total = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "reduceRight");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  let index = length - 1;
  if (total === undefined && arguments.length < 2) {
    while (index >= 0 && !(index in array)) index--;
    if (!(index >= 0)) throwEmptyReduce();
    total = array[index--];
  }
  for (; index >= 0; index--) {
    if (index in array) total = callback(total, array[index], index, array);
  }
  return total;
})
