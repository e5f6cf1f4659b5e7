package main

func gaps(marks []int) (sum int) {
	for i := range marks {
		sum += marks[i+1] - marks[i]
	}
	return sum
}

func main() {
	println(gaps([]int{3, 8, 20}))
}
