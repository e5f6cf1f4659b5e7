function median(values) {
  const sorted = [...values].sort();
  return sorted[Math.floor(sorted.length / 2)];
}

console.log(median([9, 100, 3, 25, 10]));
