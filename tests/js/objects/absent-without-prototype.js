// A site that has met many shapes finds that an object with no prototype lacks the property.
const objects = Array.from({ length: 20 }, (_, i) => Object.defineProperty(Object.create(null), `key${i}`, { value: i }));
const absent = (object) => object.absent;
warm((i) => same(absent(objects[i % objects.length]), undefined));
