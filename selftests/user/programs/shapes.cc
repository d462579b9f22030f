// SPDX-License-Identifier: GPL-2.0
/* C++ names: namespaces, methods, overloads, operators and templates. */
#define KEPT __attribute__((noinline))

namespace geo
{
struct Box {
	int width;

	KEPT Box(int start);
	KEPT int grow(int by);
	KEPT int grow(const char *name, long by) const;
	KEPT int operator+=(int step);
};

Box::Box(int start) : width(start)
{
}

int Box::grow(int by)
{
	return width += by;
}

int Box::grow(const char *name, long by) const
{
	return width + by + *name;
}

int Box::operator+=(int step)
{
	return width -= step;
}

template <typename T> KEPT T twice(T value)
{
	return value * 2;
}
} // namespace geo

int main(int argc, char **argv)
{
	geo::Box box(argc + 9);
	int sum = box.grow(argc + 1);

	sum += box.grow("a", argc + 2);
	sum += box += argc + 3;
	sum += geo::twice(argc + 4);
	return sum + geo::twice(argc + 5L) != 154;
}
