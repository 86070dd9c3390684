(function fromAsync(items, mapper = undefined, thisArgument = undefined) {
  // The method itself is an ordinary function, as other builtins are.
  return (async () => {
    if (mapper !== undefined && typeof mapper !== "function") throwNotCallable(mapper);
    const iterable = captureIteratorMethod(items);
    let index = 0;
    if (iterable !== undefined) {
      const result = isConstructor(this) ? new this() : [];
      for await (const value of iterable) {
        $DefineElement(result, index, mapper === undefined ? value : await $Call(mapper, thisArgument, value, index));
        index++;
      }
      result.length = index;
      return result;
    }
    const source = $ToObject(items);
    const length = toLength(source.length);
    const result = isConstructor(this) ? new this(length) : arraySpeciesCreate({}, length);
    for (; index < length; index++) {
      const value = await source[index];
      $DefineElement(result, index, mapper === undefined ? value : await $Call(mapper, thisArgument, value, index));
    }
    result.length = length;
    return result;
  })();
});
