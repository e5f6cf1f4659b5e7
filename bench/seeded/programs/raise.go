package main

type Person struct {
	Name string
	Pay  int
}

func raise(staff []Person) (count int) {
	for _, person := range staff {
		person.Pay += 10
		count++
	}
	return count
}

func main() {
	staff := []Person{{"Ada", 100}, {"Lin", 120}}
	println(raise(staff), staff[0].Pay)
}
