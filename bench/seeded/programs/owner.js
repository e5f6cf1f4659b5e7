const users = [{ id: 1, name: 'Ada' }, { id: 2, name: 'Lin' }];

function ownerName(task) {
  const owner = users.find((user) => user.id === task.ownerId);
  return owner.name;
}

console.log(ownerName({ title: 'plan', ownerId: 1 }), ownerName({ title: 'ship', ownerId: '2' }));
