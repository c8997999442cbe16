// Counts as the Values of workgroup.glsl.

#define COUNTING
#define Value uint
#define VALUE_WORDS 1
#define IDENTITY 0u

Value combine(Value left, Value right) { return left + right; }
