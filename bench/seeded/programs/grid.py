def board(size):
    grid = [[0] * size] * size
    grid[0][0] = 1
    return grid


print(sum(map(sum, board(3))))
