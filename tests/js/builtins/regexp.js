/* oxlint-disable no-extend-native */

// A pattern gives the same result before and after it becomes machine code, in both encodings.
for (let i = 0; i < 60; i++) {
  same("x10-25 y3-4".replace(/(\d+)-(?<to>\d+)/g, "$<to>:$1"), "x25:10 y4:3");
  same([.../(?<=\p{Lu})(\p{Ll}+)/u.exec("ж Жук")], ["ук", "ук"]);
}

// The legacy properties describe the latest match, inside a replacer too.
same("a1b2".replace(/([a-z])\d/g, () => RegExp.$1 + RegExp.rightContext), "ab2b");
same(/c/.test("ab"), false);
same([RegExp.lastMatch, RegExp.leftContext, RegExp.input], ["b2", "a1", "a1b2"]);

// The direct paths stop as soon as a script could tell the difference.
const own = /b/g;
own.exec = () => null;
same("abc".replace(own, "x"), "abc");
throws(() => "abc".replace(Object.freeze(/b/g), "x"), TypeError);
same("a,b".split(/,/), ["a", "b"]);
RegExp.prototype.exec = () => null;
same(["a,b".split(/,/), /a/.test("a"), "a".search(/a/)], [["a,b"], false, -1]);
