/** Removes the user name, the password and the query from each URL in `text`. A token can be in any of them. */
export const redactUrls = (text: string): string =>
  text.replace(/(?<=:\/\/)[^\s/]*@/g, '').replace(/(?<=\bhttps?:\/\/[^\s?'"]{1,2000})\?[^\s'"]+/g, '');
