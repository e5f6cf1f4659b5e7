package main

func sum(files int, size int16) (total int16) {
	for seen := 0; seen < files; {
		total += size
		seen++
	}
	return total
}

func main() {
	println(sum(50, 1000))
}
