def replay(amounts):
    balance, history = 0, []
    for day, amount in enumerate(amounts):
        balance += amount
        history.append(balance)
    return history


print(min(replay(-9000 if day == 70 else 90 for day in range(100))))
