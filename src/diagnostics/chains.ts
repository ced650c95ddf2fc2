/** The draws of one scalar: an array for each chain. */
export type Chains = Float64Array[];

/** Draws by name: a scalar's `Chains`, a vector's `Chains[]`, or a further object of them. */
export type DrawTree =
  Chains | readonly DrawTree[] | { readonly [name: string]: DrawTree | undefined };
