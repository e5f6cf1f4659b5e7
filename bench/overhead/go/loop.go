package main

import (
	"fmt"
	"time"
)

func step(x int) int {
	if x < 0 {
		panic("never")
	}
	return (x*31 + 7) % 1009
}

func main() {
	began, total := time.Now(), 0
	for i := 0; i < 1009*100_000; i++ {
		total += step(i)
	}
	if total != 100_000*1009*1008/2 {
		panic(total)
	}
	fmt.Println("TOOK", time.Since(began).Seconds()*1000, "ms")
}
