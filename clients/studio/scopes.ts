export const READ_SCOPE = "booths:read";
export const WRITE_SCOPE = "booths:write";
export const SCOPES = [READ_SCOPE, WRITE_SCOPE];
