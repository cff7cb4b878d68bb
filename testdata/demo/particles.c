/* Molecular dynamics of a Lennard-Jones fluid in a periodic box, with neighbour lists. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 12, ATOMS = SIDE * SIDE * SIDE, MOST_NEIGHBOURS = 160, REBUILD_EVERY = 10, REPORT_EVERY = 250 };

static const double spacing = 1.1, box = SIDE * 1.1, cutoff = 2.5, skin = 0.4, time_step = 0.004;

typedef struct {
    double x, y, z;
} Vector;

static Vector position[ATOMS], velocity[ATOMS], force[ATOMS];
static int neighbours[ATOMS][MOST_NEIGHBOURS], neighbour_count[ATOMS];

static inline double nearest_image(double distance)
{
    return distance > box / 2 ? distance - box : distance < -box / 2 ? distance + box : distance;
}

static inline Vector separation(int i, int j)
{
    return (Vector){nearest_image(position[i].x - position[j].x),
                    nearest_image(position[i].y - position[j].y),
                    nearest_image(position[i].z - position[j].z)};
}

void place_atoms(void)
{
    for (int i = 0; i < ATOMS; i++) {
        position[i] = (Vector){i % SIDE * spacing, i / SIDE % SIDE * spacing, i / SIDE / SIDE * spacing};
        velocity[i] = (Vector){sin(i * 1.7), sin(i * 2.3), sin(i * 3.1)};
    }
}

void find_neighbours(int i)
{
    neighbour_count[i] = 0;
    for (int j = i + 1; j < ATOMS; j++) {
        const Vector d = separation(i, j);
        const double distance2 = d.x * d.x + d.y * d.y + d.z * d.z;
        if (distance2 < (cutoff + skin) * (cutoff + skin) && neighbour_count[i] < MOST_NEIGHBOURS)
            neighbours[i][neighbour_count[i]++] = j;
    }
}

void rebuild_lists(void)
{
    for (int i = 0; i < ATOMS; i++)
        find_neighbours(i);
}

double pair_forces(int i)
{
    double energy = 0;
    for (int n = 0; n < neighbour_count[i]; n++) {
        const int j = neighbours[i][n];
        const Vector d = separation(i, j);
        const double distance2 = d.x * d.x + d.y * d.y + d.z * d.z;
        if (distance2 > cutoff * cutoff)
            continue;
        const double inverse6 = 1 / (distance2 * distance2 * distance2);
        const double strength = 48 * inverse6 * (inverse6 - 0.5) / distance2;
        force[i] =
            (Vector){force[i].x + strength * d.x, force[i].y + strength * d.y, force[i].z + strength * d.z};
        force[j] =
            (Vector){force[j].x - strength * d.x, force[j].y - strength * d.y, force[j].z - strength * d.z};
        energy += 4 * inverse6 * (inverse6 - 1);
    }
    return energy;
}

double compute_forces(void)
{
    double energy = 0;
    for (int i = 0; i < ATOMS; i++)
        force[i] = (Vector){0, 0, 0};
    for (int i = 0; i < ATOMS; i++)
        energy += pair_forces(i);
    return energy;
}

void kick(void)
{
    for (int i = 0; i < ATOMS; i++) {
        velocity[i].x += time_step / 2 * force[i].x;
        velocity[i].y += time_step / 2 * force[i].y;
        velocity[i].z += time_step / 2 * force[i].z;
    }
}

static inline double wrap(double coordinate)
{
    return coordinate < 0 ? coordinate + box : coordinate >= box ? coordinate - box : coordinate;
}

void drift(void)
{
    for (int i = 0; i < ATOMS; i++) {
        position[i].x = wrap(position[i].x + time_step * velocity[i].x);
        position[i].y = wrap(position[i].y + time_step * velocity[i].y);
        position[i].z = wrap(position[i].z + time_step * velocity[i].z);
    }
}

void advance(int step)
{
    kick();
    drift();
    if (step % REBUILD_EVERY == 0)
        rebuild_lists();
    compute_forces();
    kick();
}

double total_energy(void)
{
    double energy = compute_forces();
    for (int i = 0; i < ATOMS; i++)
        energy +=
            (velocity[i].x * velocity[i].x + velocity[i].y * velocity[i].y + velocity[i].z * velocity[i].z) /
            2;
    return energy;
}

int main(int argc, char **argv)
{
    const int steps = argc > 1 ? atoi(argv[1]) : 2000;
    double energy = 0;
    place_atoms();
    rebuild_lists();
    for (int step = 0; step < steps; step++) {
        if (step % REPORT_EVERY == 0)
            energy = total_energy();
        advance(step + 1);
    }
    printf("%d atoms, %d steps, energy per atom %.3f\n", ATOMS, steps, energy / ATOMS);
    return 0;
}
