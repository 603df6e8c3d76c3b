// A Lennard-Jones fluid in a periodic box, by the velocity Verlet method.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { double x, y, z; } Vector;
typedef struct {
  Vector position, velocity, force;
  int neighbours;
} Particle;

static double box;

static Vector separation(const Vector *a, const Vector *b) {
  Vector d = {a->x - b->x, a->y - b->y, a->z - b->z};
  d.x -= box * rint(d.x / box);
  d.y -= box * rint(d.y / box);
  d.z -= box * rint(d.z / box);
  return d;
}

static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static void add_scaled(Vector *to, double scale, Vector v) {
  to->x += scale * v.x;
  to->y += scale * v.y;
  to->z += scale * v.z;
}

static double find_forces(int n, Particle *all) {
  double potential = 0;
  for (int i = 0; i < n; i++) {
    Vector force = {0};
    int neighbours = 0;
    for (int j = 0; j < n; j++) {
      if (j == i) continue;
      const Vector d = separation(&all[i].position, &all[j].position);
      const double r2 = dot(d, d);
      if (r2 < 2.5 * 2.5) {
        const double r6 = 1 / (r2 * r2 * r2);
        add_scaled(&force, 48 * r6 * (r6 - 0.5) / r2, d);
        potential += 2 * r6 * (r6 - 1);
        neighbours++;
      }
    }
    all[i].force = force;
    all[i].neighbours = neighbours;
  }
  return potential;
}

int main(int count, char **arguments) {
  const int side = count > 1 ? atoi(arguments[1]) : 14, n = side * side * side;
  const double dt = 0.004;
  Particle *all = calloc(n, sizeof *all);
  box = 1.1 * side;
  for (int i = 0; i < n; i++) {
    all[i].position = (Vector){1.1 * (i % side), 1.1 * (i / side % side), 1.1 * (i / side / side)};
    all[i].velocity = (Vector){drand48() - 0.5, drand48() - 0.5, drand48() - 0.5};
  }
  find_forces(n, all);
  for (int step = 1; step <= 60; step++) {
    for (Particle *p = all; p < all + n; p++) {
      add_scaled(&p->velocity, dt / 2, p->force);
      add_scaled(&p->position, dt, p->velocity);
    }
    const double potential = find_forces(n, all);
    double kinetic = 0;
    for (int i = 0; i < n; i++) {
      add_scaled(&all[i].velocity, dt / 2, all[i].force);
      kinetic += dot(all[i].velocity, all[i].velocity) / 2;
    }
    if (step % 20 == 0) printf("step %d: %a %a %d\n", step, potential, kinetic, all[n / 2].neighbours);
  }
}
